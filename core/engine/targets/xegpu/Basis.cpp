#include "core/engine/targets/xegpu/Basis.h"

#include "passes/common/Search.h"

namespace tilescope {

using mlir::Operation;

static bool alike(Operation *a, Operation *b) {
  return a->getName().getStringRef() == b->getName().getStringRef() &&
         a->getNumOperands() == b->getNumOperands();
}

Basis::Basis(mlir::ModuleOp shown, const StepRef &step, Replay &replay) : module(shown) {
  if (step.index == 0 || !step.children.empty())
    return;
  const PassSpec &last = replay.program().passes[step.index - 1];
  if (last.name != "xegpu-propagate-layout" && last.name != "tile-xegpu-propagate")
    return;
  pass = &last;
  if (!replay.program().has(Capability::Passes))
    return;
  llvm::consumeError(replay.copyAt(step.index - 1).moveInto(before));
  if (!before || !llvm::equal(collect(*before), collect(shown), alike))
    return;
  module = *before;
  for (auto [a, b] : llvm::zip(collect(module), collect(shown))) {
    toShown.map(a, b);
    toShown.map(a->getResults(), b->getResults());
    for (auto [region, twin] : llvm::zip(a->getRegions(), b->getRegions()))
      for (auto [block, other] : llvm::zip(region, twin))
        toShown.map(block.getArguments(), other.getArguments());
  }
}

} // namespace tilescope
