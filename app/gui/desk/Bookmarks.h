// Bookmarks on steps and ops, each with a note that may be empty. They belong to the input.
#pragma once

#include "app/gui/App.h"

#include "llvm/Support/JSON.h"

namespace tilescope::gui {

class CodeView;

inline constexpr const char *bookmarksKey = "bookmarks";

/// The notes of the bookmarks in a step, a line each; absent where it has no bookmark.
std::optional<std::string> notesAtStep(App &app, uint32_t step);

/// Marks the bookmarked lines of the selected step in `code`, and shows the note of the selection.
void drawBookmarks(App &app, CodeView &code);

/// Makes the changes that another window has made to the bookmarks that a desk keeps.
void takeInBookmarks(App &app, const llvm::json::Value &before, const llvm::json::Value &after);

/// Says that a saved trace now holds the current input's bookmarks.
void markBookmarksSaved(App &app);

} // namespace tilescope::gui
