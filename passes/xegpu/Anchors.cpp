#include "passes/xegpu/Anchors.h"

#include "passes/version/XeGpu.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

/// Nothing but its types marks an op's level, and only these ops have two types to compare.
std::optional<bool> isLaneLevel(Operation *op) {
  if (auto dpas = dyn_cast<xegpu::DpasOp>(op))
    return dpas.getLhsType().getRank() == 1;
  if (!isa<xegpu::LoadNdOp, xegpu::StoreNdOp>(op))
    return std::nullopt;
  Slot slot = Slot::mainOf(op);
  Value data = slot.result() ? slot.result() : slot.operand()->get();
  auto type = cast<xegpu::TensorDescType>(slot.descriptor()->get().getType());
  return computeProduct(shapeOf(data)) < type.getNumElements() * type.getArrayLength();
}

/// A gather or scatter has one mask bit for each lane.
bool movesForManyLanes(Operation *op) {
  if (auto load = dyn_cast<xegpu::LoadGatherOp>(op))
    return computeProduct(shapeOf(load.getMask())) > 1;
  if (auto store = dyn_cast<xegpu::StoreScatterOp>(op))
    return computeProduct(shapeOf(store.getMask())) > 1;
  return isa<xegpu::AtomicRMWOp, xegpu::ConvertLayoutOp>(op);
}

} // namespace

std::optional<Level> levelOf(FunctionOpInterface function) {
  bool any = false, lane = false, together = false, asksLane = false, matrices = false;
  function->walk([&](Operation *op) {
    any |= isa_and_present<xegpu::XeGPUDialect>(op->getDialect());
    std::optional<bool> ofLane = isLaneLevel(op);
    lane |= ofLane == true || isa<gpu::WarpExecuteOnLane0Op>(op);
    together |= ofLane == false || movesForManyLanes(op);
    asksLane |= isa<gpu::LaneIdOp, gpu::ThreadIdOp>(op);
    if (isa<xegpu::LoadMatrixOp, xegpu::StoreMatrixOp>(op))
      matrices |= !Slot::mainOf(op).shape().empty();
  });
  if (!any)
    return std::nullopt;
  if (lane || (!together && (asksLane || !matrices)))
    return Level::Lane;
  return subgroupsInLayouts(function) > 0 ? Level::Workgroup : Level::Subgroup;
}

bool isAt(Operation *op, Level level) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  return function && levelOf(function) == level;
}

SmallVector<FunctionOpInterface> xegpuFunctions(Operation *root) {
  SmallVector<FunctionOpInterface> functions;
  if (root->getContext()->getLoadedDialect<xegpu::XeGPUDialect>())
    root->walk([&](FunctionOpInterface function) {
      if (levelOf(function))
        functions.push_back(function);
    });
  return functions;
}

int64_t subgroupsInLayouts(FunctionOpInterface function) {
  int64_t count = 0;
  auto consider = [&](const Tiling &tiling) {
    if (tiling.has(Kind::Subgroup))
      count = std::max({count, computeProduct(tiling.sgLayout), int64_t(1)});
  };
  function->walk([&](Operation *op) {
    for (Slot slot : Slot::allOf(op))
      consider(slot.written());
    for (Value result : op->getResults())
      if (!shapeOf(result).empty())
        consider(writtenLayout(result));
  });
  return count;
}

Extents shapeOf(Value value) {
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    return vector.getShape();
  auto descriptor = dyn_cast<xegpu::TensorDescType>(value.getType());
  return descriptor ? descriptor.getShape() : Extents();
}

bool isVector(Value value) { return isa<VectorType>(value.getType()) && !shapeOf(value).empty(); }

SmallVector<Slot, 3> Slot::allOf(Operation *op) {
  if (isa<xegpu::DpasOp>(op))
    return {{op, 0}, {op, 1}, {op, 2}};
  if (isa<xegpu::ConvertLayoutOp>(op))
    return {{op, 0}, {op, 1}};
  if (isa<xegpu::AnchorLayoutInterface>(op))
    return {{op, 0}};
  return {};
}

StringRef Slot::attributeName() const {
  if (isa<xegpu::DpasOp>(op))
    return index == 0 ? "layout_a" : index == 1 ? "layout_b" : "layout_cd";
  if (isa<xegpu::ConvertLayoutOp>(op))
    return index == 0 ? "input_layout" : "target_layout";
  return "layout";
}

Extents Slot::shape() const {
  // The blocks of an array load each have the layout.
  if (auto load = dyn_cast<xegpu::LoadNdOp>(op))
    return shapeOf(load).take_back(load.getTensorDescType().getRank());
  if (Value value = result())
    return shapeOf(value);
  if (OpOperand *use = operand() ? operand() : descriptor())
    return shapeOf(use->get());
  auto prefetch = dyn_cast<xegpu::PrefetchOp>(op);
  return prefetch && prefetch.getOffsets() ? shapeOf(prefetch.getOffsets()) : Extents();
}

OpOperand *Slot::operand() const {
  if (auto atomic = dyn_cast<xegpu::AtomicRMWOp>(op))
    return &atomic.getValueMutable();
  bool takes = op->getNumResults() == 0 || isa<xegpu::DpasOp, xegpu::ConvertLayoutOp>(op);
  if (takes && index < op->getNumOperands() && isVector(op->getOperand(index)))
    return &op->getOpOperand(index);
  return nullptr;
}

Value Slot::result() const {
  bool gives = op->getNumResults() == 1 && *this == mainOf(op) && isVector(op->getResult(0));
  return gives ? op->getResult(0) : Value();
}

OpOperand *Slot::descriptor() const {
  for (OpOperand &use : op->getOpOperands())
    if (isa<xegpu::TensorDescType>(use.get().getType()))
      return &use;
  return nullptr;
}

SmallVector<OpFoldResult> Slot::offsets() const {
  return llvm::TypeSwitch<Operation *, SmallVector<OpFoldResult>>(op)
      .Case<xegpu::LoadNdOp, xegpu::StoreNdOp, xegpu::PrefetchNdOp, xegpu::LoadMatrixOp,
            xegpu::StoreMatrixOp>([](auto access) { return access.getMixedOffsets(); })
      .Default([](Operation *) { return SmallVector<OpFoldResult>(); });
}

Tiling Slot::written() const {
  Tiling own = Tiling::of(op->getAttr(attributeName()));
  // Some transforms put a temporary attribute where the anchor's own belongs.
  if (Value value = result(); own.empty() && value)
    own = Tiling::of(xegpu::getTemporaryLayout(cast<OpResult>(value)));
  return descriptor() ? own.completedBy(forDescriptor(writtenLayout(descriptor()->get()))) : own;
}

Tiling Slot::forDescriptor(const Tiling &tiling) const {
  auto load = dyn_cast<xegpu::LoadNdOp>(op);
  return load && load.getTranspose() && tiling.rank() == 2 ? tiling.permuted({1, 0}) : tiling;
}

void Slot::erase() const {
  if (!isa<xegpu::ConvertLayoutOp>(op))
    op->setInherentAttr(StringAttr::get(op->getContext(), attributeName()), nullptr);
}

void Slot::write(RewriterBase &rewriter, const Tiling &tiling, Extents shape) const {
  Attribute attribute =
      isa<xegpu::DpasOp>(op)
          ? tiling.attribute(op->getContext())
          : tiling.attributeFor(shape.empty() ? this->shape() : shape, op->getContext());
  if (attribute && attribute != op->getAttr(attributeName()))
    rewriter.modifyOpInPlace(op, [&] { op->setAttr(attributeName(), attribute); });
}

std::optional<Access> blockAccessOf(Operation *op) {
  if (isa<xegpu::LoadNdOp>(op))
    return Access::Load;
  if (isa<xegpu::StoreNdOp>(op))
    return Access::Store;
  return isa<xegpu::PrefetchNdOp>(op) ? std::optional(Access::Prefetch) : std::nullopt;
}

Tiling writtenLayout(Value value) {
  if (auto type = dyn_cast<xegpu::TensorDescType>(value.getType()))
    return Tiling::of(type.getLayout());
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return {};
  if (isa<xegpu::AnchorLayoutInterface>(result.getOwner()))
    return Slot::mainOf(result.getOwner()).written();
  return Tiling::of(xegpu::getTemporaryLayout(result));
}

void writeTemporary(RewriterBase &rewriter, OpResult result, const Tiling &tiling) {
  Operation *op = result.getOwner();
  if (Attribute attribute = tiling.attribute(op->getContext()))
    rewriter.modifyOpInPlace(
        op, [&] { op->setDiscardableAttr(xegpu::getTemporaryLayoutName(result), attribute); });
}

void clearTemporaries(RewriterBase &rewriter, Operation *root) {
  root->walk([&](Operation *op) {
    for (NamedAttribute attribute : llvm::to_vector(op->getDiscardableAttrs()))
      if (StringRef name = attribute.getName();
          name.starts_with("layout_operand_") || name.starts_with("layout_result_"))
        rewriter.modifyOpInPlace(op, [&] { op->removeDiscardableAttr(name); });
  });
}

void writeDescriptor(RewriterBase &rewriter, Value descriptor, const Tiling &tiling,
                     Extents shape) {
  auto old = cast<xegpu::TensorDescType>(descriptor.getType());
  if (shape.empty())
    shape = old.getShape();
  auto type =
      xegpu::TensorDescType::get(old.getContext(), shape, old.getElementType(), old.getEncoding(),
                                 tiling.attributeFor(shape, old.getContext()));
  if (type == old)
    return;
  Operation *owner = descriptor.getDefiningOp();
  if (!owner)
    owner = descriptor.getParentBlock()->getParentOp();
  rewriter.modifyOpInPlace(owner, [&] {
    descriptor.setType(type);
    if (auto function = dyn_cast<FunctionOpInterface>(owner)) {
      SmallVector<Type> inputs(function.front().getArgumentTypes());
      inputs.truncate(function.getNumArguments());
      function.setType(function.cloneTypeWith(inputs, function.getResultTypes()));
    }
  });
}

static Carried carriedAt(Operation *op, unsigned index, bool beforeCondition) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return {{loop.getRegionIterArg(index), loop.getResult(index)},
            {&loop.getInitArgsMutable()[index], &loop.getBody()->back().getOpOperand(index)}};
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (beforeCondition)
      return {{loop.getBeforeArguments()[index]},
              {&loop->getOpOperand(index), &loop.getYieldOp()->getOpOperand(index)}};
    return {{loop.getAfterArguments()[index], loop.getResult(index)},
            {&loop.getConditionOp().getArgsMutable()[index]}};
  }
  if (!isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op))
    return {};
  Carried carried{{op->getResult(index)}, {}};
  for (Region &region : op->getRegions())
    for (scf::YieldOp yield : region.getOps<scf::YieldOp>())
      carried.sources.push_back(&yield->getOpOperand(index));
  return carried;
}

Carried carriedWith(Value value) {
  if (auto result = dyn_cast<OpResult>(value))
    return carriedAt(result.getOwner(), result.getResultNumber(), false);
  auto argument = cast<BlockArgument>(value);
  Operation *owner = argument.getOwner()->getParentOp();
  if (isa<scf::ForOp>(owner) && argument.getArgNumber() > 0)
    return carriedAt(owner, argument.getArgNumber() - 1, false);
  if (auto loop = dyn_cast<scf::WhileOp>(owner))
    return carriedAt(owner, argument.getArgNumber(), argument.getOwner() == loop.getBeforeBody());
  return {};
}

Carried carriedFrom(OpOperand &use) {
  Operation *op = use.getOwner();
  unsigned index = use.getOperandNumber();
  if (auto loop = dyn_cast<scf::ForOp>(op); loop && index >= loop.getNumControlOperands())
    return carriedAt(op, index - loop.getNumControlOperands(), false);
  if (isa<scf::WhileOp>(op))
    return carriedAt(op, index, true);
  if (isa<scf::ConditionOp>(op) && index > 0)
    return carriedAt(op->getParentOp(), index - 1, false);
  return isa<scf::YieldOp>(op) ? carriedAt(op->getParentOp(), index, true) : Carried();
}

SmallVector<Value> descriptorFamily(Value descriptor) {
  llvm::SetVector<Value> family;
  family.insert(descriptor);
  auto addKin = [&](Operation *op) {
    if (version::movesDescriptor(op) || isa_and_present<arith::SelectOp>(op))
      for (Value value : llvm::concat<Value>(llvm::to_vector(op->getOperands()),
                                             llvm::to_vector_of<Value>(op->getResults())))
        if (value.getType() == descriptor.getType())
          family.insert(value);
  };
  for (size_t next = 0; next < family.size(); ++next) {
    Value value = family[next];
    Carried carried = carriedWith(value);
    family.insert_range(carried.values);
    for (OpOperand *source : carried.sources)
      family.insert(source->get());
    addKin(value.getDefiningOp());
    for (OpOperand &use : value.getUses()) {
      family.insert_range(carriedFrom(use).values);
      addKin(use.getOwner());
    }
  }
  return {family.begin(), family.end()};
}

int loopDepth(Value value) {
  int depth = 0;
  for (Operation *op = value.getParentBlock()->getParentOp(); op; op = op->getParentOp())
    depth += isa<LoopLikeOpInterface>(op);
  return depth;
}

} // namespace tilescope::xe
