#pragma once

#include "viz/traffic/NestPicture.h"

namespace tilescope::viz {

/// A nest with a control that plays `frames`, which are adjacent turns. It starts at the frame of
/// `moment`, which is one of them.
std::unique_ptr<Picture> filmPicture(NestMoment moment, std::vector<NestFrame> frames);

} // namespace tilescope::viz
