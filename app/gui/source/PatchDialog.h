#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// Shows what these repairs of the input would change in its file, and offers to write that.
void offerRepairPatch(App &app, std::vector<std::string> repairs);

} // namespace tilescope::gui
