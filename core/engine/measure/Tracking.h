#pragma once

#include "core/engine/execute/CodeObserver.h"
#include "core/engine/measure/StepOps.h"

namespace tilescope {

/// Has the debug information say which op of the step each instruction stems from. The
/// instructions are the same as without it.
class OpTracker : public CodeObserver {
public:
  void willLower(mlir::ModuleOp module) override { ops = StepOps(module); }
  void willTranslate(mlir::ModuleOp module) override;
  void willOptimize(llvm::Module &module, const Machine &target) override;

  StepOps ops;
  Machine machine;
};

} // namespace tilescope
