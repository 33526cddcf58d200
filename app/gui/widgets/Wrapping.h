#pragma once

#include "app/gui/Theme.h"

#include "llvm/ADT/StringRef.h"

namespace tilescope::gui {

/// `text` with line breaks in place of spaces. ImGui also wraps after a full stop, and so would cut
/// a number or an op's name in two.
std::string wrappedAtSpaces(llvm::StringRef text, Font font, float width);

} // namespace tilescope::gui
