// MLIR 22's expand-strided-metadata crashes on a dimension that is split into several of dynamic
// size, so such a view is spelled out beforehand.
#pragma once

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"

namespace tilescope {

bool splitsIntoSeveralDynamic(mlir::memref::ExpandShapeOp op);

/// Replaces `op` by a `memref.reinterpret_cast` of its source's buffer.
void splitByStrides(mlir::memref::ExpandShapeOp op, mlir::RewriterBase &rewriter);

} // namespace tilescope
