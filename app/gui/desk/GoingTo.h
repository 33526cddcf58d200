#pragma once

#include "app/gui/App.h"
#include "core/session/queries/Place.h"

namespace tilescope::gui {

/// Selects `place` as soon as its step and its text have come, unless the user has moved by then.
/// Where its op is gone, it selects the step.
void goTo(App &app, Place place);

} // namespace tilescope::gui
