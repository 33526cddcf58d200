// Work whose vectors run along K: sums that are added up across their lanes at the end, and the
// extension of lhs.
#pragma once

#include "core/model/Machine.h"
#include "passes/common/Contraction.h"
#include "passes/pack/Indices.h"

namespace tilescope {

/// The product of each row of lhs with each row of rhs, as scalars in row-major order, for a tile
/// that `runsAlongK`.
llvm::SmallVector<mlir::Value> multiplyRows(const IndexBuilder &index, const Matmul &tile,
                                            const Machine &cpu);

/// Whether `op` adds up the bytes of one tensor in 32 bits, as `tile-offset-int8` needs.
bool sumsBytes(mlir::linalg::GenericOp op);

/// Rewrites such a sum along rows as dot products with ones, which take 64 bytes at a time.
llvm::Error vectorizeRowSums(mlir::linalg::GenericOp op, mlir::PatternRewriter &rewriter,
                             const Machine &cpu);

/// Rewrites an `Extension` of rows of a static length as a loop of vector copies.
llvm::Error vectorizeExtension(mlir::linalg::GenericOp op, mlir::PatternRewriter &rewriter,
                               const Machine &cpu);

} // namespace tilescope
