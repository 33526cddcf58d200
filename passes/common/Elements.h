// The element types of products, and the ops that widen them.
#pragma once

#include "mlir/IR/Builders.h"

namespace tilescope {

/// Whether `op`, which may be null, is `arith.extf`, `arith.extsi` or `arith.extui`.
bool isExtension(mlir::Operation *op);

/// `element` itself for a scalar `type`, or else a vector of it in the shape of `type`.
mlir::Type withElement(mlir::Type type, mlir::Type element);

/// Widens a scalar or vector to elements of `type`, unless it has them.
mlir::Value extendTo(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value value,
                     mlir::Type type, bool isUnsigned);

/// Widens `value` as `extension` widens its own operand. A null one leaves it as it is.
mlir::Value extendLike(mlir::OpBuilder &builder, mlir::Operation *extension, mlir::Value value);

/// Whether `type` is an integer or a float that lies in a vector as it does in memory.
bool fillsVectors(mlir::Type type);

/// How many elements of `type` share a 32-bit word in VNNI layout: 2, 4, or 1 for any other type.
int64_t vnniFactor(mlir::Type type);

/// Whether both factors have one type that VNNI groups, and `sum` is its 32-bit counterpart.
bool sumsInWords(mlir::Type lhs, mlir::Type rhs, mlir::Type sum);

} // namespace tilescope
