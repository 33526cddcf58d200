// A browser cannot run a picture, so a page holds a recording of one: what it draws at the values
// of its controls, and with the pointer on each of its cells. assets/picture.js plays that back.
#pragma once

#include "core/text/lesson/Exercise.h"
#include "viz/Viewer.h"

namespace tilescope::viz {

constexpr Size desktopRoom{800, 520}, phoneRoom{350, 700};

struct RecordingPlan {
  /// How much to record, in units of about one shape drawn. Time and size follow it.
  double budget = 0;
  /// With it, each cell also has the answer to a click on it.
  std::optional<ClickTask> task;
  /// With it, the only controls to record.
  std::optional<std::vector<std::string>> offered;
};

/// JSON: the recordings for a desktop and for a phone, which start from the view of `viewer`.
std::string recordPicture(const Viewer &viewer, const RecordingPlan &plan);

} // namespace tilescope::viz
