// Nothing that runs code comes back from a desk or a trace unless the user says so.
#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// Lists `code` in a dialog, with whatever else waits there. `agreed` is called between frames.
void askToRestore(App &app, llvm::ArrayRef<std::string> code, std::function<void()> agreed);
bool awaitsConsent(App &app);

} // namespace tilescope::gui
