#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace tilescope::gui {

/// Starts the editor that the environment names, in a terminal if it needs one, and returns its
/// name. The editor outlives the window.
llvm::Expected<std::string> openInEditor(const std::string &path, uint32_t line);

} // namespace tilescope::gui
