#pragma once

#include "core/protocol/requests/SweepRequest.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// A bar for the speed of each candidate, against the core's peak, with its reason. A bar's hit has
/// its index. `inUse` is the candidate that the user has now.
std::unique_ptr<Picture> sweepPicture(std::vector<SweepRequest::Answer> answers,
                                      std::optional<size_t> inUse = 0);

} // namespace tilescope::viz
