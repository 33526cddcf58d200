// A row with a name, its counts along the pipeline as bars, and the steps in which it lives.
#pragma once

#include "app/gui/App.h"
#include "app/gui/Theme.h"
#include "core/session/queries/Lifetime.h"

namespace tilescope::gui {

float lifetimeRowHeight();

/// The titles of the rows' columns, with the numbers of some steps above the bars.
void drawLifetimeHeader(App &app, llvm::StringRef title);

/// Returns the step that a click asks for: the one under the pointer on the bars, and otherwise the
/// selected one; or the nearest to that which has any. UI tests know the row as `id`.
std::optional<uint32_t> drawLifetimeRow(App &app, const std::string &id, const Lifetime &lifetime,
                                        ImU32 color, bool chosen);

/// Draws the rows in sight of a list of equal rows, in a child window with a scroll bar.
void drawRows(const char *id, size_t count, float rowHeight, float height,
              llvm::function_ref<void(size_t)> drawRow, std::optional<size_t> reveal = {});

} // namespace tilescope::gui
