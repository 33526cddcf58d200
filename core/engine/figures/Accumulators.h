// Recognises multiply-accumulate ops at every level, from contractions down to LLVM intrinsics.
#pragma once

#include "mlir/IR/Operation.h"

namespace tilescope {

/// The name of the intrinsic that `op` calls, else the op's own.
llvm::StringRef instructionName(mlir::Operation *op);

/// Null where `op` has fewer operands.
mlir::OpOperand *operandAt(mlir::Operation *op, unsigned index);

/// The operand to which `op` adds its products, or null where it is no multiply-accumulate.
mlir::OpOperand *accumulatorOf(mlir::Operation *op);

/// Whether `op` gives its first operand another shape or type, or takes a part of it.
bool isReshaping(mlir::Operation *op);

} // namespace tilescope
