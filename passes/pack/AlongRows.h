// Work whose vectors run along K: sums that are added up across their lanes at the end, and the
// extension of lhs.
#pragma once

#include "passes/common/Contraction.h"
#include "passes/pack/Indices.h"
#include "passes/x86/Target.h"

namespace tilescope {

/// The product of each row of lhs with each row of rhs, as scalars in row-major order, for a tile
/// that `runsAlongK`.
llvm::SmallVector<mlir::Value> multiplyRows(const IndexBuilder &index, const Matmul &tile,
                                            const CpuTarget &cpu);

/// Whether `op` adds up the bytes of one tensor in 32 bits, as `tile-offset-int8` needs.
bool sumsBytes(mlir::linalg::GenericOp op);

/// Rewrites such a sum along rows as dot products with ones, which take 64 bytes at a time.
llvm::Error vectorizeRowSums(mlir::linalg::GenericOp op, mlir::PatternRewriter &rewriter,
                             const CpuTarget &cpu);

/// Rewrites an `Extension` of rows of a static length as a loop of vector copies.
llvm::Error vectorizeExtension(mlir::linalg::GenericOp op, mlir::PatternRewriter &rewriter,
                               const CpuTarget &cpu);

} // namespace tilescope
