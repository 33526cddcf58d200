#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// Opens a lesson's sample and shows its first page. `name` is a `.lesson` file or the name of a
/// bundled one. Call it between frames.
llvm::Error startLesson(App &app, const std::string &name);

} // namespace tilescope::gui
