#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope::xe {

/// Fails where `dpas` has no multiply of these element types, which are signed.
llvm::Error checkDpasTypes(mlir::Type lhs, mlir::Type rhs, mlir::Type sum);

/// Fails where `MatmulBuilder` has no kernel for the types of `op`, which multiplies and adds.
llvm::Error checkKernelTypes(mlir::linalg::LinalgOp op, bool onlyDpas);

/// Replaces a contraction on the host's buffers with copies into padded matrices, and a launch of a
/// kernel over those for each matmul of its batch.
llvm::Error offloadMatmul(mlir::linalg::LinalgOp op, mlir::PatternRewriter &rewriter,
                          bool onlyDpas);

} // namespace tilescope::xe
