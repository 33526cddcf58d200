// A vector becomes a tile, and a tile a vector, only by way of memory. `convert-vector-to-amx` uses
// a stack buffer for that wherever a contraction has no transfer of its own, as when a loop carries
// the accumulator.
#pragma once

#include "passes/common/TilePass.h"

namespace tilescope {

/// Adds rewrites that move such conversions out of loops, and drop those that are not needed. They
/// are to be applied until nothing changes.
void addStagingRewrites(Rewrites &rewrites);

} // namespace tilescope
