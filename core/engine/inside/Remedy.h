#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope {

/// Adds to a fault the passes that would have taken its op, which `step` could not legalize, out of
/// the way. A pass that is seen to get `step` past that op is named before all else.
void addRemedy(Replay &replay, uint32_t step, FaultRequest::Answer &fault);

} // namespace tilescope
