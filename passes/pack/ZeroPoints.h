// Integer products whose factors are shifted. The sum over K of (a - za) * (b - zb) is
//
//     sum(a * b) - zb * sum(a) - za * sum(b) + K * za * zb
//
// also where it wraps, and only the first term needs a matrix unit.
#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// With `signedBytes`, an unsigned byte counts as a signed one with a zero point.
bool hasZeroPoints(mlir::linalg::LinalgOp op, bool signedBytes);

/// Replaces `op` with a plain contraction that starts from the other three terms.
llvm::Error expandZeroPoints(mlir::linalg::LinalgOp op, mlir::PatternRewriter &rewriter,
                             bool signedBytes);

/// Reads signed bytes as unsigned ones plus 128, or the other way round.
mlir::Value withTopBitFlipped(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value bytes);

/// Sums `tensor`, which is indexed as `input` is, along the reductions of `op`, in the result's
/// type. The map finds each sum from the result's indices.
std::pair<mlir::Value, mlir::AffineMap> sumAlongK(mlir::OpBuilder &builder,
                                                  mlir::linalg::LinalgOp op, mlir::OpOperand *input,
                                                  mlir::Value tensor, bool isUnsigned);

} // namespace tilescope
