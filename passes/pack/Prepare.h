#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// Makes a contraction of tensors accumulate in 32 bits, and narrows its result once.
llvm::Error widenAccumulator(mlir::linalg::LinalgOp op, mlir::PatternRewriter &rewriter);

} // namespace tilescope
