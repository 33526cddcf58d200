// A function's modes, such as `arm_new_za`. On a `func.func`, MLIR 23 writes `llvm.` before them.
#pragma once

#include "mlir/IR/Operation.h"

namespace tilescope::version {

inline bool hasMode(mlir::Operation *function, llvm::StringRef mode) {
  return function->hasAttr(mode) || function->hasAttr("llvm." + mode.str());
}

inline void removeMode(mlir::Operation *function, llvm::StringRef mode) {
  function->removeAttr(mode);
  function->removeAttr("llvm." + mode.str());
}

} // namespace tilescope::version
