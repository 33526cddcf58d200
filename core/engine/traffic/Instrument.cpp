#include "core/engine/traffic/Instrument.h"

#include "core/base/Error.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/traffic/Accesses.h"
#include "core/engine/traffic/Allocations.h"
#include "core/engine/traffic/PlainLoops.h"
#include "core/engine/traffic/Probe.h"
#include "core/engine/traffic/Sweeps.h"
#include "passes/common/Search.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;

namespace tilescope::traffic {
namespace {

using LoopIndex = std::optional<uint32_t>;

bool isKernel(Operation *op) {
  auto function = dyn_cast<gpu::GPUFuncOp>(op);
  return isa<gpu::LaunchOp>(op) || (function && function.isKernel()) ||
         op->hasAttr(gpu::GPUDialect::getKernelFuncAttrName());
}

class Instrumenter {
public:
  Instrumenter(ModuleOp module, const Origins &origins, LoopIndex played)
      : origins(origins), played(played) {
    module.walk([&](Operation *op) { unvisited.insert(op); });
  }

  /// A function's loops lie within those of its first call.
  void visitFunction(FunctionOpInterface function, LoopIndex outer) {
    if (function && !function.isExternal() && unvisited.erase(function))
      visitRegions(function, outer);
  }

  Plan plan;

private:
  uint32_t addLoop(TracedLoop loop, LoopIndex outer) {
    loop.parent = outer;
    plan.loops.push_back(std::move(loop));
    return plan.loops.size() - 1;
  }

  static void probeTurn(Block &body, uint32_t loop, ArrayRef<Value> variables) {
    Probe probe(&body.front());
    probe.call(hook::turn, {probe.number(loop),
                            variables.empty() ? probe.number(0) : probe.word(variables.front())});
  }

  uint32_t enterKernel(Operation *kernel, LoopIndex outer) {
    const Origins::Origin &origin = origins.of(kernel);
    uint32_t workgroups = addLoop({"workgroup", origin.op, origin.printedLine, {}, true}, outer);
    Probe probe(&kernel->getRegion(0).front().front());
    probe.call(hook::kernel, probe.number(workgroups));
    return addLoop({"subgroup", origin.op, origin.printedLine, {}, true}, workgroups);
  }

  void visitRegions(Operation *op, LoopIndex loop) {
    if (isKernel(op))
      loop = enterKernel(op, loop);
    for (Region &region : op->getRegions()) {
      DenseMap<Block *, uint32_t> loopOf = findBranchLoops(region, loop);
      for (Block &block : region)
        for (Operation &each : block)
          if (unvisited.erase(&each))
            visit(&each, loopOf.contains(&block) ? loopOf[&block] : loop);
    }
  }

  /// The innermost loop of each block that is in one.
  DenseMap<Block *, uint32_t> findBranchLoops(Region &region, LoopIndex outer) {
    DenseMap<Block *, uint32_t> loopOf;
    if (region.empty() || region.hasOneBlock())
      return loopOf;
    DominanceInfo dominance;
    CFGLoopInfo loops(dominance.getDomTree(&region));
    for (CFGLoop *loop : loops.getLoopsInPreorder()) {
      Block *header = loop->getHeader();
      uint32_t index = addLoop(nameLoop(header->getTerminator(), origins),
                               loopOf.contains(header) ? loopOf[header] : outer);
      for (Block *block : loop->getBlocks())
        loopOf[block] = index;
      // A header that tests for the end runs once more than the loop turns.
      auto inside = llvm::filter_to_vector(header->getSuccessors(),
                                           [&](Block *next) { return loop->contains(next); });
      bool bodyFollows = inside.size() == 1 && inside.front()->getSinglePredecessor();
      probeTurn(bodyFollows ? *inside.front() : *header, index, countersOf(header));
    }
    return loopOf;
  }

  void visitLoop(LoopLikeOpInterface loop, LoopIndex outer) {
    uint32_t index = addLoop(nameLoop(loop, origins), outer);
    if (auto counted = dyn_cast<scf::ForOp>(*loop);
        counted && index != played && probeAsSweep(counted, index, plan))
      return;
    probeTurn(loop.getLoopRegions().back()->front(), index,
              loop.getLoopInductionVars().value_or(SmallVector<Value>()));
    visitRegions(loop, index);
  }

  FunctionOpInterface definedCallee(Operation *op) {
    for (StringRef name : {"callee", "kernel"})
      if (auto symbol = op->getAttrOfType<SymbolRefAttr>(name))
        if (auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, symbol);
            callee && !callee.isExternal())
          return callee;
    return {};
  }

  void visit(Operation *op, LoopIndex loop) {
    if (auto nested = dyn_cast<LoopLikeOpInterface>(op))
      return visitLoop(nested, loop);
    if (FunctionOpInterface callee = definedCallee(op))
      return visitFunction(callee, loop);
    const Origins::Origin &origin = origins.of(op);
    if (!probeAllocation(op, origin, plan))
      probeAccesses(op, loop, origin.printedLine, plan);
    visitRegions(op, loop);
  }

  const Origins &origins;
  LoopIndex played;
  /// The step's own ops, and none of a probe's.
  DenseSet<Operation *> unvisited;
  SymbolTableCollection symbols;
};

bool startsTasks(Operation *op) {
  auto callee = op->getAttrOfType<FlatSymbolRefAttr>("callee");
  return op->getName().getDialectNamespace() == "async" ||
         (callee && callee.getValue().starts_with("mlirAsyncRuntime"));
}

} // namespace

llvm::Expected<Plan> instrument(ModuleOp module, const SourceNames &names,
                                const Signature &signature, LoopIndex played) {
  Origins origins(module, names);
  // A bare kernel would be erased, since nothing launches it yet.
  if (signature.launch)
    eraseSchedules(module);
  else if (llvm::Error error = isolateEntry(module, signature).moveInto(module))
    return error;
  if (anyOp(module, startsTasks))
    return makeError("its asynchronous tasks have no program order; choose a step before them");
  llvm::Expected<bool> bufferized = lowerToPlainLoops(module, origins);
  if (!bufferized)
    return bufferized.takeError();

  SmallVector<FunctionOpInterface> functions{findFunction(module, signature.entry)};
  module.walk([&](FunctionOpInterface function) { functions.push_back(function); });
  Instrumenter instrumenter(module, origins, played);
  for (FunctionOpInterface function : functions)
    instrumenter.visitFunction(function, std::nullopt);
  instrumenter.plan.bufferized = *bufferized;
  return std::move(instrumenter.plan);
}

} // namespace tilescope::traffic
