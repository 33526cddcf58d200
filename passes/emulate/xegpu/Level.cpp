#include "passes/emulate/xegpu/Lowerings.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::simulator {

StringRef builtinName(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  StringRef name = call ? call.getCallee().value_or("") : "";
  size_t length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length))
    return {};
  return name.take_front(length);
}

static bool readsThreadId(Operation *op) {
  return !op->use_empty() &&
         (isa<gpu::ThreadIdOp, gpu::GlobalIdOp, gpu::LaneIdOp, xevm::LaneIdOp, xevm::WorkitemIdXOp,
              xevm::WorkitemIdYOp, xevm::WorkitemIdZOp>(op) ||
          llvm::is_contained({"get_local_id", "get_global_id", "get_sub_group_local_id"},
                             builtinName(op)));
}

bool readsSubgroupId(Operation *op) {
  return readsThreadId(op) ||
         (!op->use_empty() && (isa<gpu::SubgroupIdOp, xevm::SubgroupIdOp>(op) ||
                               builtinName(op) == "get_sub_group_id"));
}

/// Whether `id`, which counts threads, only ever serves to count subgroups.
static bool onlyCountsSubgroups(Value id) {
  return llvm::all_of(id.getUsers(), [&](Operation *user) {
    if (isa<CastOpInterface>(user))
      return onlyCountsSubgroups(user->getResult(0));
    std::optional<int64_t> by;
    if (user->getNumOperands() == 2)
      by = getConstantIntValue(user->getOperand(1));
    if (by && isa<arith::ShRUIOp, arith::ShRSIOp>(user))
      return *by >= llvm::countr_zero(uint64_t(xeLanes));
    return by && *by % xeLanes == 0 &&
           (isa<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp>(user) ||
            (isa<arith::RemUIOp, arith::RemSIOp>(user) && onlyCountsSubgroups(user->getResult(0))));
  });
}

/// Whether the lanes of a subgroup may do different things with `op`'s result.
static bool tellsLanesApart(Operation *op) {
  auto thread = dyn_cast<gpu::ThreadIdOp>(op);
  return readsThreadId(op) &&
         !(thread && (thread.getDimension() != gpu::Dimension::x || onlyCountsSubgroups(thread)));
}

static int64_t elementsOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

/// The level that `op`'s types prove, if they do: lane, or subgroup for anything coarser.
static std::optional<Level> levelOfOp(Operation *op) {
  auto ofBlock = [](auto access) {
    return elementsOf(access.getValue()) < access.getTensorDescType().getNumElements()
               ? Level::Lane
               : Level::Subgroup;
  };
  // One address is what a lane has, but also what a subgroup has of a tensor with one element.
  auto ofScattered = [](auto access) -> std::optional<Level> {
    return elementsOf(access.getMask()) > 1 ? std::optional(Level::Subgroup) : std::nullopt;
  };
  const StringRef builtin = builtinName(op);
  if (builtin.starts_with("intel_sub_group") || builtin.starts_with("sub_group_") ||
      isa<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupReduceOp, gpu::SubgroupBroadcastOp,
          gpu::WarpExecuteOnLane0Op, xevm::BlockLoad2dOp, xevm::BlockStore2dOp, xevm::BlockLoadOp,
          xevm::BlockStoreOp, xevm::MMAOp>(op))
    return Level::Lane;
  return llvm::TypeSwitch<Operation *, std::optional<Level>>(op)
      .Case<xegpu::LoadNdOp, xegpu::StoreNdOp>(ofBlock)
      .Case<xegpu::LoadGatherOp, xegpu::StoreScatterOp, xegpu::AtomicRMWOp>(ofScattered)
      .Case([](xegpu::DpasOp dpas) {
        return dpas.getResultType().getRank() == 1 ? Level::Lane : Level::Subgroup;
      })
      .Default(std::nullopt);
}

/// The most subgroups that a layout in `element`, an attribute or a type, spreads over.
template <class Element>
static int64_t subgroupsIn(Element element) {
  int64_t most = 0;
  element.walk([&](xegpu::LayoutAttr layout) {
    if (layout.getSgLayout())
      most = std::max(most, xegpu::DistributeLayoutAttr(layout).getNumSubgroups());
  });
  return most;
}

/// With `anchorsOnly`, leaves out the temporary layouts, which passes may leave behind.
static int64_t subgroupsOfOp(Operation *op, bool anchorsOnly) {
  int64_t most = 0;
  if (Attribute properties = op->getPropertiesAsAttribute())
    most = subgroupsIn(properties);
  for (Type type : op->getResultTypes())
    most = std::max(most, subgroupsIn(type));
  if (!anchorsOnly)
    most = std::max(most, subgroupsIn(op->getDiscardableAttrDictionary()));
  return most;
}

int64_t subgroupsOfLayouts(Operation *kernel) {
  int64_t most = 0;
  kernel->walk([&](Operation *op) { most = std::max(most, subgroupsOfOp(op, false)); });
  return most;
}

Level levelOf(FunctionOpInterface kernel) {
  bool laneOps = false, subgroupOps = false, anchoredToWorkgroup = false;
  bool threadIds = false, lanesDiffer = false, subgroupIds = false, countsCallers = false;
  llvm::SetVector<Operation *> functions;
  functions.insert(kernel);
  for (size_t i = 0; i < functions.size(); ++i)
    functions[i]->walk([&](Operation *op) {
      if (auto call = dyn_cast<CallOpInterface>(op))
        if (Operation *callee = call.resolveCallable())
          functions.insert(callee);
      const std::optional<Level> level = levelOfOp(op);
      laneOps |= level == Level::Lane;
      subgroupOps |= level == Level::Subgroup;
      anchoredToWorkgroup |= subgroupsOfOp(op, true) > 0;
      threadIds |= readsThreadId(op);
      lanesDiffer |= tellsLanesApart(op);
      subgroupIds |= readsSubgroupId(op);
      countsCallers |= op->getName().getStringRef().contains("atomic");
      countsCallers |=
          isa<gpu::PrintfOp, xegpu::NbarrierArriveOp>(op) || builtinName(op) == "printf";
    });
  if (laneOps)
    return Level::Lane;
  if (anchoredToWorkgroup || (!subgroupIds && subgroupsOfLayouts(kernel)))
    return Level::Workgroup;
  if (lanesDiffer || (!subgroupOps && (threadIds || countsCallers)))
    return Level::Lane;
  // Subgroups that cannot tell themselves apart all do the same, so one run stands for them.
  return subgroupIds || countsCallers ? Level::Subgroup : Level::Workgroup;
}

} // namespace tilescope::simulator
