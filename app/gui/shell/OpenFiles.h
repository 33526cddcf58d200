#pragma once

#include "app/gui/App.h"
#include "core/session/InputFiles.h"

namespace tilescope::gui {

/// What the open runs read, with the data chosen under Inputs.
InputFiles openFiles(App &app);

} // namespace tilescope::gui
