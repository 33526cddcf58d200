#pragma once

#include "core/engine/traffic/Origins.h"
#include "core/engine/traffic/Plan.h"

namespace tilescope::traffic {

/// Has `op` report the memory that it allocates, frees or takes from a global. Returns whether that
/// is all that it does.
bool probeAllocation(mlir::Operation *op, const Origins::Origin &origin, Plan &plan);

} // namespace tilescope::traffic
