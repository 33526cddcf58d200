#pragma once

#include "passes/x86/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// Whether `op` adds up the bytes of one tensor in 32 bits, as `tile-offset-int8` needs.
bool sumsBytes(mlir::linalg::GenericOp op);

/// Rewrites such a sum along rows as dot products with ones, which take 64 bytes at a time.
llvm::Error vectorizeRowSums(mlir::linalg::GenericOp op, mlir::PatternRewriter &rewriter,
                             const CpuTarget &cpu);

} // namespace tilescope
