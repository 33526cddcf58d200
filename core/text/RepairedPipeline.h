#pragma once

#include "core/model/Conflict.h"
#include "core/model/PassSpec.h"

namespace tilescope {

/// The pipeline that applies `repair` after `step`. The rest of `passes` follows, so that the user
/// sees whether their own pipeline is now right. Where that could not lower a conversion which the
/// repair adds, or there is no rest, its target's own pipeline takes its place. Later repairs are
/// left out, as they go by the numbers that the conflicts had without this one.
std::string repairedPipeline(llvm::ArrayRef<PassSpec> passes, uint32_t step,
                             const ConflictRepair &repair);

} // namespace tilescope
