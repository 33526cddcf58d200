#pragma once

#include "mlir/IR/PatternMatch.h"

namespace tilescope::xe {

/// Calls `distribute`, which runs `xegpu-subgroup-distribute` on `root`, and sees to it that
/// `load_matrix` and `store_matrix` come out right. MLIR 22 gives a lane the address of its first
/// element and then moves adjacent ones, wherever the others lie, and it refuses slices.
/// Conversions that only pack a lane's elements differently are dropped, since it has no rule for
/// them.
mlir::LogicalResult distributeWithMatrices(mlir::RewriterBase &rewriter, mlir::Operation *root,
                                           llvm::function_ref<mlir::LogicalResult()> distribute);

} // namespace tilescope::xe
