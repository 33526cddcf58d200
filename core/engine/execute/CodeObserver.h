#pragma once

#include "core/model/Machine.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
}

namespace tilescope {

/// Follows a step on its way to machine code, in the forked copy that compiles it. It may change
/// locations and debug information, but not what the code does. The calls come in this order, and a
/// back end other than the host's makes none after the first.
class CodeObserver {
public:
  virtual ~CodeObserver() = default;

  /// The step's IR, as it is printed.
  virtual void willLower(mlir::ModuleOp module) = 0;
  /// The same in the LLVM dialect.
  virtual void willTranslate(mlir::ModuleOp module) = 0;
  virtual void willOptimize(llvm::Module &module, const Machine &machine) = 0;
  /// `entry` is where the object file's `callSymbol` now lies.
  virtual void loaded(llvm::StringRef object, const void *entry) {}
  /// A native run has found its best time. `call` calls the entry once more.
  virtual void timed(double seconds, llvm::function_ref<void()> call) {}
};

} // namespace tilescope
