#pragma once

#include "core/numerics/ProfileText.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// A profile for a lecture hall: how near the peak it is, and where the hot loop keeps its sums.
/// Null where it has no speed, or no loop that carries sums.
std::unique_ptr<Picture> profilePicture(const ProfileRequest::Answer &answer);

} // namespace tilescope::viz
