#pragma once

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// Replaces a softmax of buffers, which MLIR cannot take apart, with four structured ops. Its
/// output may be its input.
void decomposeOnBuffers(mlir::linalg::SoftmaxOp op, mlir::RewriterBase &rewriter);

} // namespace tilescope
