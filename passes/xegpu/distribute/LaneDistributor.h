#pragma once

#include "passes/xegpu/Propagation.h"

namespace tilescope::xe {

/// Takes a subgroup-level function, whose block accesses and `dpas` ops are one instruction each,
/// to lane level. On failure it has emitted the reason.
mlir::LogicalResult distributeToLanes(mlir::RewriterBase &rewriter,
                                      mlir::FunctionOpInterface function, const Propagation &lanes);

} // namespace tilescope::xe
