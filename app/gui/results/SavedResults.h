// The check that a trace or a desk brought, until the user makes another.
#pragma once

#include "app/gui/App.h"
#include "core/session/queries/SavedCheck.h"

namespace tilescope::gui {

/// Of the current run; null where it has none.
const RecalledCheck *recalledCheck(App &app);
/// Whether the check of the current run, or else its saved one, has found a fault in `step`.
bool isKnownWrong(App &app, const StepRef &step);
/// Its conclusion, with a way to check again. It draws nothing where there is none.
void drawRecalledCheck(App &app);

} // namespace tilescope::gui
