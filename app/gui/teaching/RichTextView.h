#pragma once

#include "app/gui/Theme.h"
#include "core/text/lesson/RichText.h"

namespace tilescope::gui {

/// Draws across the rest of the line, up to `widest`. `size` is the height of a line's letters.
void drawRichText(const RichText &text, float size, float widest = 1e9F, ImU32 color = 0);
/// One paragraph of plain text.
void drawLargeText(llvm::StringRef text, float size, ImU32 color, bool strong = false);

/// Code on a tinted ground, with MLIR's colours if `language` is `mlir`. Returns the height that it
/// takes at `width`; it is painted only if `at` is given.
float paintCodeBlock(llvm::StringRef code, llvm::StringRef language, float size, float width,
                     std::optional<ImVec2> at);

} // namespace tilescope::gui
