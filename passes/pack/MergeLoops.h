#pragma once

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// Makes one loop of each run of loops that all operands of `op` hold side by side, as an image's
/// rows and columns. `order` lists the loops that may be merged, as they lie in memory. The fill
/// before `op` and the elementwise ops after it get the same shape, so they can join its tiles.
void mergeLoops(mlir::RewriterBase &rewriter, mlir::linalg::GenericOp op,
                llvm::ArrayRef<unsigned> order);

} // namespace tilescope
