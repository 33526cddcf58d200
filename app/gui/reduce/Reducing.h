#pragma once

#include "app/gui/App.h"
#include "core/model/Complaint.h"

namespace tilescope::gui {

/// Reduces a finding of the current run, in place of any that is being reduced, and brings up the
/// Reduce pane.
void startReducing(App &app, const Complaint &complaint);

} // namespace tilescope::gui
