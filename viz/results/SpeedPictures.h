#pragma once

#include "core/numerics/ProfileText.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// In both, a hit's index is that of a rung. `current` is marked.
std::unique_ptr<Picture> ladderPicture(Ladder ladder, std::optional<StepRef> current = {});
std::unique_ptr<Picture> rooflinePicture(Ladder ladder, std::optional<StepRef> current = {});

/// The tooltip of a rung.
std::string describeRung(const Ladder &ladder, size_t index);

} // namespace tilescope::viz
