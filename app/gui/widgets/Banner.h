// A tinted box of a few lines above the IR.
#pragma once

#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {

/// It has room for a title and `lines - 1` small lines.
void beginBanner(const char *id, int lines, Tone tone);
/// The first line, with a link at its end. Returns whether that was pressed.
bool bannerTitle(llvm::StringRef title, llvm::StringRef action, llvm::StringRef tip);
void endBanner();

} // namespace tilescope::gui
