// Inspects a value by running the step with a probe after the value:
//
//     if (tilescope_visit(loop variables...)) tilescope_capture(the value, as a memref)
#include "core/base/Wire.h"
#include "core/engine/execute/Descriptors.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Executing.h"
#include "core/engine/execute/StepExecution.h"
#include "core/engine/execute/ValueFigures.h"
#include "core/engine/inside/Moment.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Support/DebugStringHelper.h"

#include <atomic>
#include <sys/mman.h>

using namespace mlir;

namespace tilescope {
namespace {

constexpr size_t variableLimit = 12;
constexpr std::array<const char *, 3> deviceIds{"block x", "block y", "thread x"};

/// Lies in memory that the worker shares with the run, so the count survives a crash.
struct ProbeState {
  std::atomic<uint64_t> visits;
  uint64_t wanted;
  ElementType type;
  std::array<int64_t, variableLimit> variables;
};
ProbeState *probe = nullptr;

template <class... Variables>
int64_t visit(Variables... variables) {
  if (probe->visits++ != probe->wanted)
    return 0;
  probe->variables = {variables...};
  return 1;
}

void capture(int64_t rank, const int64_t *descriptor) {
  auto ownMemory = [](uint64_t at, size_t) { return reinterpret_cast<const uint8_t *>(at); };
  llvm::Expected<Tensor> contents =
      readMemRef(probe->type, ArrayRef(descriptor + 1, 2 + 2 * rank), ownMemory);
  if (!contents)
    stopExecution("cannot read the value: " + llvm::toString(contents.takeError()));
  StepExecution::report(encode(*contents));
}

std::vector<RuntimeSymbol> probeSymbols() {
  auto *visitor = []<size_t... I>(std::index_sequence<I...>) {
    return &visit<decltype(static_cast<int64_t>(I))...>;
  }(std::make_index_sequence<variableLimit>());
  return {{"tilescope_visit", reinterpret_cast<void *>(visitor)},
          {"tilescope_capture", reinterpret_cast<void *>(capture)}};
}

/// Where a value is read: after `op`, or else at the start of `block`.
struct Site {
  Value value;
  Block *block;
  Operation *op;
  /// The variables of the loops around it, outermost first.
  SmallVector<Value> loops;
  /// In GPU code, how many of `deviceIds` tell visits apart too.
  size_t deviceIdCount = 0;
};

Site siteOf(Value value, const PrintedModule &printed, uint32_t line) {
  Site site{value, value.getParentBlock(), value.getDefiningOp()};
  Operation *user = line ? printed.opAt(line) : nullptr;
  if (isa<BaseMemRefType>(value.getType()) && user && user != site.op &&
      value.getParentRegion()->isAncestor(user->getParentRegion())) {
    site.block = user->getBlock();
    site.op = user->hasTrait<OpTrait::IsTerminator>() ? user->getPrevNode() : user;
  }
  // A mask has room for one op alone.
  if (auto mask = dyn_cast<vector::MaskOp>(site.block->getParentOp()))
    site = {site.op == value.getDefiningOp() ? mask.getResult(0) : value, mask->getBlock(), mask};
  for (Operation *around = site.block->getParentOp(); around; around = around->getParentOp()) {
    if (isa<gpu::GPUFuncOp, gpu::LaunchOp>(around))
      site.deviceIdCount = deviceIds.size();
    if (auto loop = dyn_cast<LoopLikeOpInterface>(around))
      for (Value variable :
           llvm::reverse(loop.getLoopInductionVars().value_or(SmallVector<Value>())))
        if (site.loops.size() + deviceIds.size() < variableLimit)
          site.loops.insert(site.loops.begin(), variable);
  }
  return site;
}

Value asMemRef(ImplicitLocOpBuilder &builder, Value value) {
  Type element = getElementTypeOrSelf(value);
  if (auto tensor = dyn_cast<TensorType>(value.getType()))
    return bufferization::ToBufferOp::create(
        builder, bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), value,
        /*read_only=*/true);
  if (auto memref = dyn_cast<BaseMemRefType>(value.getType())) {
    if (!memref.getMemorySpace())
      return value;
    return memref::MemorySpaceCastOp::create(
        builder, *memref.clonePtrWith(Attribute(), std::nullopt), value);
  }
  auto vector = dyn_cast<VectorType>(value.getType());
  if (!vector) {
    Value buffer = memref::AllocOp::create(builder, MemRefType::get({}, element));
    memref::StoreOp::create(builder, value, buffer);
    return buffer;
  }
  // A vector of booleans is stored as bits, but a memref of them is read as bytes.
  if (element.isInteger(1))
    value = arith::ExtUIOp::create(builder, vector.clone(element = builder.getI8Type()), value);
  SmallVector<int64_t> shape(vector.getShape());
  SmallVector<Value> sizes, origin(shape.size(), arith::ConstantIndexOp::create(builder, 0));
  for (auto [extent, scalable] : llvm::zip(shape, vector.getScalableDims()))
    if (scalable)
      sizes.push_back(arith::MulIOp::create(
          builder, vector::VectorScaleOp::create(builder),
          arith::ConstantIndexOp::create(builder, std::exchange(extent, ShapedType::kDynamic))));
  Value buffer = memref::AllocOp::create(builder, MemRefType::get(shape, element), sizes);
  vector::TransferWriteOp::create(builder, value, buffer, origin,
                                  SmallVector<bool>(shape.size(), true));
  return buffer;
}

func::CallOp callOut(ImplicitLocOpBuilder &builder, StringRef name, ValueRange arguments,
                     TypeRange results) {
  Operation *table = SymbolTable::getNearestSymbolTable(builder.getBlock()->getParentOp());
  auto declarer = OpBuilder::atBlockBegin(&table->getRegion(0).front());
  auto function = func::FuncOp::create(declarer, builder.getLoc(), name,
                                       builder.getFunctionType(arguments.getTypes(), results));
  function.setPrivate();
  return func::CallOp::create(builder, function, arguments);
}

void insertProbe(const Site &site) {
  site.value.getContext()
      ->loadDialect<arith::ArithDialect, bufferization::BufferizationDialect, func::FuncDialect,
                    memref::MemRefDialect, scf::SCFDialect, vector::VectorDialect>();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(site.value.getLoc(), site.block);
  if (site.op)
    builder.setInsertionPointAfter(site.op);
  SmallVector<Value> variables;
  if (site.deviceIdCount > 0)
    variables = {gpu::BlockIdOp::create(builder, gpu::Dimension::x),
                 gpu::BlockIdOp::create(builder, gpu::Dimension::y)};
  if (site.deviceIdCount == deviceIds.size())
    variables.push_back(gpu::ThreadIdOp::create(builder, gpu::Dimension::x));
  for (Value variable : site.loops)
    variables.push_back(
        variable.getType().isIndex()
            ? variable
            : arith::IndexCastOp::create(builder, builder.getIndexType(), variable));
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  variables.resize(variableLimit, zero);
  Value chosen =
      callOut(builder, "tilescope_visit", variables, builder.getIndexType()).getResult(0);
  auto guard = scf::IfOp::create(
      builder, arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, chosen, zero));
  builder.setInsertionPointToStart(guard.thenBlock());
  Value buffer = asMemRef(builder, site.value);
  Type unranked = UnrankedMemRefType::get(getElementTypeOrSelf(buffer), Attribute());
  callOut(builder, "tilescope_capture", builder.createOrFold<memref::CastOp>(unranked, buffer), {});
}

std::pair<Execution, std::vector<std::string>> runProbed(ModuleOp module, const Setup &setup,
                                                         Site &site) {
  StepExecution run(module, setup, {.poison = true, .quick = true}, {},
                    [&](ModuleOp, std::vector<RuntimeSymbol> &symbols) {
                      insertProbe(site);
                      symbols = probeSymbols();
                      return llvm::Error::success();
                    });
  Execution execution = run.finish("the run with a probe");
  if (execution.ending != Ending::NotRun || site.deviceIdCount < deviceIds.size())
    return {std::move(execution), std::move(run.reports)};
  // A kernel that is written for a whole workgroup has no threads to ask about.
  --site.deviceIdCount;
  return runProbed(module, setup, site);
}

llvm::Expected<Value> findValue(const InspectRequest &request, const PrintedModule &printed,
                                StringRef entry) {
  std::string name =
      StringRef(request.value).starts_with("%") ? request.value : "%" + request.value;
  SmallVector<Value> values;
  if (request.step == StepRef() && !request.printedLine)
    values = printed.valuesNamedInSource(name);
  if (values.empty())
    values = printed.valuesNamed(name, request.printedLine);
  if (values.empty())
    return makeError("step {0} has no value {1}", request.step.text(), name);
  Operation *function = findFunction(printed.module(), entry);
  auto *inEntry = llvm::find_if(values, [&](Value each) {
    return function && function->isAncestor(each.getParentBlock()->getParentOp());
  });
  Value value = inEntry == values.end() ? values.front() : *inEntry;
  if (!elementTypeOf(value.getType()) ||
      !(isa<VectorType, TensorType, BaseMemRefType>(value.getType()) ||
        value.getType().isIntOrIndexOrFloat()))
    return makeError("{0} is {1}, which is not a scalar, vector, tensor or memref of numbers", name,
                     debugString(value.getType()));
  if (value.getParentRegion()->getParentOfType<linalg::LinalgOp>())
    return makeError("{0} is inside a structured op; inspect it after that has become loops", name);
  return value;
}

/// The position of the first of `entries` that holds `value` or calls what does, or else 0.
size_t firstEntryReaching(Value value, ModuleOp module, ArrayRef<std::string> entries) {
  SetVector<Operation *> reaching;
  auto add = [&](Region *region) {
    if (auto function = region->getParentOfType<FunctionOpInterface>())
      reaching.insert(function);
  };
  add(value.getParentRegion());
  for (size_t next = 0; next < reaching.size(); ++next)
    if (auto uses = SymbolTable::getSymbolUses(reaching[next], module))
      for (const SymbolTable::SymbolUse &use : *uses)
        add(use.getUser()->getParentRegion());
  for (auto [index, entry] : llvm::enumerate(entries))
    if (reaching.contains(findFunction(module, entry)))
      return index;
  return 0;
}

} // namespace

llvm::Expected<InspectRequest::Answer> inspectValue(Replay &replay, const InspectRequest &request) {
  llvm::Expected<OwningOpRef<ModuleOp>> module = moduleAt(replay, request.step);
  if (!module)
    return module.takeError();
  ExecutionSettings settings = request.settings;
  std::vector<std::string> entries =
      settings.entry.empty() ? entryCandidates(**module) : std::vector{settings.entry};
  PrintedModule printed(**module, replay.sourceNames());
  llvm::Expected<Value> value = findValue(request, printed, entries.empty() ? "" : entries.front());
  if (!value)
    return value.takeError();
  // Data that the user gave is for the default entry.
  if (size_t index = firstEntryReaching(*value, **module, entries);
      index > 0 && settings.inputs.empty())
    settings.entry = entries[index];
  llvm::Expected<Setup> setup =
      makeSetup(replay, settings, replay.program().target, request.step.index);
  if (!setup)
    return setup.takeError();
  Site site = siteOf(*value, printed, request.printedLine);

  void *shared =
      mmap(nullptr, sizeof(ProbeState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return makeError("there is no memory left for the probe");
  llvm::scope_exit unmap([&] { munmap(shared, sizeof(ProbeState)); });
  probe = new (shared) ProbeState{0, request.visit, *elementTypeOf(value->getType())};
  auto [execution, reports] = runProbed(**module, *setup, site);
  if (execution.ending == Ending::NotRun)
    return makeFinding("step {0} cannot run: {1}", request.step.text(), execution.problem);

  InspectRequest::Answer answer{.visits = probe->visits,
                                .backend = execution.backend,
                                .problem = execution.problem,
                                .printedLine =
                                    site.op ? printed.lineOf(site.op) : printed.lineOf(*value),
                                .figures = figuresOfValue(replay.program(), printed, *value)};
  if (!reports.empty()) {
    answer.contents = decode<Tensor>(reports.front());
    for (const char *id : ArrayRef(deviceIds).take_front(site.deviceIdCount))
      answer.loops.emplace_back(id, 0);
    for (Value variable : site.loops)
      answer.loops.emplace_back(printed.nameOf(variable), 0);
    for (auto [loop, seen] : llvm::zip(answer.loops, probe->variables))
      loop.second = seen;
  }
  return answer;
}

} // namespace tilescope
