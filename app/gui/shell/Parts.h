// Where the parts of the window go while a run is open.
#pragma once

#include "app/gui/shell/Shell.h"

namespace tilescope::gui {

/// Shares a rectangle among the timeline, the IR, the tabs and Problems.
void drawParts(App &app, Run &run, ImVec2 min, ImVec2 max);

} // namespace tilescope::gui
