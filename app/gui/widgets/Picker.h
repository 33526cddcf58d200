#pragma once

#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {

/// A search box over a list, worked by typing, the arrow keys and Enter.
class Picker {
public:
  struct Item {
    std::string title;
    /// After the title, and at the right edge. `detail` is searched too.
    std::string detail, aside;
  };

  /// Replaces the items and clears the search.
  void reset(std::vector<Item> all);
  void focus() { wantsFocus = true; }
  /// Fills `height`, or the rest of the window for 0. Returns the item that was picked. UI tests
  /// know the items by their titles.
  std::optional<size_t> draw(const char *id, llvm::StringRef hint, float height = 0);

  /// The item under the mouse, else the one that Enter would pick.
  std::optional<size_t> pointedAt() const { return pointed; }

private:
  void filter();
  bool drawRow(size_t position);

  std::vector<Item> items;
  std::vector<size_t> matches;
  std::string query;
  size_t cursor = 0;
  std::optional<size_t> pointed;
  bool wantsFocus = false;
};

/// Scrolls the current window as little as it takes to show a row of a list of equal rows.
void scrollToRow(size_t row, float rowHeight);

} // namespace tilescope::gui
