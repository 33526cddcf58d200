#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// The body `result += (extend(a) - zeroA) * (extend(b) - zeroB)` of a linalg op with any maps.
/// Each extension may be absent, and so may each zero point, which only integers have.
struct Product {
  struct Factor {
    mlir::OpOperand *input = nullptr;
    bool isUnsigned = false;
    /// What the body subtracts, in the result's type.
    mlir::Value zeroPoint;
  };
  /// In the order of their inputs.
  std::array<Factor, 2> factors;

  static llvm::Expected<Product> of(mlir::linalg::LinalgOp op);
  bool hasZeroPoint() const { return factors[0].zeroPoint || factors[1].zeroPoint; }
};

/// Where a zero point comes from: an operand, a constant, or a value from outside the op.
struct ZeroPoint {
  mlir::Value source;
  /// Null where `source` is no operand of the op.
  mlir::OpOperand *operand = nullptr;
  mlir::Operation *extension = nullptr;

  /// Fails where it cannot be taken out of the sum.
  static llvm::Expected<ZeroPoint> of(mlir::linalg::LinalgOp op, mlir::Value inBody);
};

/// A product of a filter and the windows of an image, of which a matmul can be made.
struct Convolution {
  mlir::OpOperand *image, *filter;

  static llvm::Expected<Convolution> of(mlir::linalg::LinalgOp op);
};

/// Whether an input's index is a sum or a multiple of loops, as when a window slides over it.
bool slidesWindow(mlir::linalg::LinalgOp op);

/// Whether `op` has two inputs or more, one output and a reduction.
bool resemblesProduct(mlir::linalg::LinalgOp op);

/// The number of iterations of a loop, asked of an operand that the loop alone indexes.
mlir::OpFoldResult loopExtent(mlir::OpBuilder &builder, mlir::linalg::LinalgOp op, unsigned loop);

} // namespace tilescope
