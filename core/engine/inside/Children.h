#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/InsideRequest.h"

namespace tilescope {

/// Replays the pass of `step` and lists what it did. A pass that crashes or never ends still gives
/// the children up to there.
llvm::Expected<InsideRequest::Answer> childrenOf(Replay &replay, uint32_t step);

} // namespace tilescope
