// Turns scalable vectors into fixed ones. Where a program sets the length as it runs, a function
// gets a copy of its body for each length that it may meet, and picks one on the way in.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tilescope::emulate::sme {

/// Whether `op` itself has a scalable type, or reads or sets the vector length.
bool dependsOnLength(mlir::Operation *op);

/// What is left to emulate after `fixLengths`. The IR does not verify until that is done.
struct FixedLengths {
  /// The values that were scalable and have several dimensions.
  llvm::DenseSet<mlir::Value> multiDimensional;
  /// The vector length of each `arm_sme` and `arm_sve` op.
  llvm::DenseMap<mlir::Operation *, int64_t> vectorBytes;
};

/// `bits` is the length at which the program starts. Failures are reported as diagnostics.
mlir::FailureOr<FixedLengths> fixLengths(mlir::ModuleOp module, int64_t bits);

} // namespace tilescope::emulate::sme
