#pragma once

#include "mlir/IR/PatternMatch.h"

namespace tilescope::version {

/// All the patterns that take a `vector.multi_reduction` to reductions along its inner dimension.
void addMultiReductionLowering(mlir::RewritePatternSet &patterns);

} // namespace tilescope::version
