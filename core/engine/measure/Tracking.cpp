#include "core/engine/measure/Tracking.h"

#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/Lowering.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

namespace tilescope {

static uint32_t registersFor(llvm::Type *type, const Machine &machine) {
  if (type->isArrayTy())
    return type->getArrayNumElements() * registersFor(type->getArrayElementType(), machine);
  if (!llvm::isa<llvm::FixedVectorType>(type) || type->isIntOrIntVectorTy(1))
    return isTile(type);
  return llvm::divideCeil(type->getPrimitiveSizeInBits().getFixedValue(), machine.vectorBits);
}

/// LLVM hands a vector from block to block in whole registers only where its lanes are a power of
/// two, or fit one register. Any other goes as single elements.
static uint32_t oddLanesIn(const llvm::Loop &loop, const Machine &machine) {
  for (const llvm::BasicBlock *block : loop.blocks())
    for (const llvm::Instruction &instruction : *block)
      if (auto *type = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
          type && !llvm::isPowerOf2_32(type->getNumElements()) && registersFor(type, machine) > 1)
        return type->getNumElements();
  return 0;
}

void OpTracker::willTranslate(mlir::ModuleOp module) {
  auto file = mlir::StringAttr::get(module.getContext(), "step");
  module.walk([&](mlir::Operation *op) {
    // The program's own debug information refers to scopes that go with the old locations.
    if (op->getName().getStringRef().starts_with("llvm.intr.dbg."))
      return op->erase();
    op->setLoc(mlir::FileLineColLoc::get(file, StepOps::numberIn(op->getLoc()), 0));
  });
  // Without the scopes, samples are of no op, and the profile says so.
  llvm::consumeError(runPasses(module, {"ensure-debug-info-scope-on-llvm-func"}));
}

void OpTracker::willOptimize(llvm::Module &module, const Machine &target) {
  machine = target;
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
      uint32_t carried = 0;
      for (llvm::PHINode &value : loop->getHeader()->phis())
        carried += value.hasConstantValue() ? 0 : registersFor(value.getType(), machine);
      const llvm::DebugLoc &place = loop->getHeader()->getTerminator()->getDebugLoc();
      if (!place || !place.getLine())
        continue;
      StepOp &op = ops.at(place.getLine());
      op.accumulators = carried;
      op.oddLanes = oddLanesIn(*loop, machine);
    }
  }
}

} // namespace tilescope
