#pragma once

#include "core/protocol/requests/ExecuteRequest.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// A bar for the speed of each candidate, against the core's peak. A bar's hit has its index.
std::unique_ptr<Picture> sweepPicture(std::vector<SweepRequest::Answer> answers);

} // namespace tilescope::viz
