#pragma once

#include "core/engine/Replay.h"

namespace tilescope {

/// A step with the lines that the user sees, or nothing where it has no text.
std::string shownTextOf(Replay &replay, uint32_t step);

} // namespace tilescope
