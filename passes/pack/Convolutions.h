#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// Copies each window of a convolution's image into a row of a matrix, and multiplies that by the
/// filter. It takes any rank, order, stride and dilation, on tensors.
llvm::Error convolutionToMatmul(mlir::linalg::LinalgOp op, mlir::PatternRewriter &rewriter);

} // namespace tilescope
