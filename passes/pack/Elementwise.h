#pragma once

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// `op`, if it computes each element of a tensor by cheap arithmetic that works on vectors and is
/// safe on padding: a fill, a bias, a ReLU or a cast. Such an op can join a kernel's register tile.
mlir::linalg::LinalgOp asFusibleElementwise(mlir::Operation *op);

/// The fusible op that is the only user of `value` and reads it element for element, or null.
mlir::linalg::LinalgOp fusibleUserOf(mlir::Value value);

/// A generic op that makes a tensor shaped like `inputs[0]` with elements of `type`. `maps` index
/// the inputs after the first.
mlir::Value mapElements(mlir::OpBuilder &builder, mlir::Location loc, mlir::ValueRange inputs,
                        mlir::Type type, llvm::function_ref<mlir::Value(mlir::ValueRange)> body,
                        llvm::ArrayRef<mlir::AffineMap> maps = {});

/// A tensor whose elements are those of `source`, extended.
struct Extension {
  mlir::Value source;
  mlir::Type element;
  bool isUnsigned = false;

  static std::optional<Extension> of(mlir::Value tensor);
  mlir::Value create(mlir::OpBuilder &builder, mlir::Location loc) const;
};

/// The op that computes each element of `tensor` from the same element of one other tensor, if it
/// does so in one scalar op. That op has the element as its first operand.
mlir::Operation *onlyScalarOpOf(mlir::Value tensor);

} // namespace tilescope
