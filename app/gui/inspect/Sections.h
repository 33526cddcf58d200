// The parts of the Why pane that are about one op.
#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// What the selected op came from and became.
void drawLineage(App &app, Run &run);

/// Offers the passes that would lower the op, each to be added to the pipeline after `step`.
void drawLowerings(App &app, Run &run, uint32_t step, uint32_t printedLine);

} // namespace tilescope::gui
