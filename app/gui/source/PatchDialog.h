#pragma once

#include "app/gui/App.h"
#include "core/session/queries/Patches.h"

namespace tilescope::gui {

/// Shows the patch or why there is none, and offers to write it.
void offerPatch(App &app, llvm::Expected<FilePatch> patch);
/// Shows what these repairs of the input would change in its file, and offers to write that.
void offerRepairPatch(App &app, std::vector<std::string> repairs);

} // namespace tilescope::gui
