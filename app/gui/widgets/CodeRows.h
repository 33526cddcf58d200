#pragma once

#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Document.h"
#include "core/text/Chips.h"
#include "core/text/LineLayout.h"

#include <map>
#include <set>

namespace tilescope::gui {

/// Which rows of a document are in sight. Rows fold and wrap, so the place is kept as a row and an
/// offset into it, and nothing is ever added up over the whole document.
class CodeRows {
public:
  /// Keeps the place, and the functions that are folded.
  void show(std::shared_ptr<const Document> next, DiffMode nextMode);
  const DiffRows &rows() const { return document->rows(mode); }
  /// Whether there are two columns.
  bool split() const { return mode == DiffMode::SideBySide && !document->diff.hunks.empty(); }

  struct SetLine : LineLayout {
    /// What `Piece::box` counts.
    std::vector<Chip> chips;
  };
  SetLine layOut(DiffSide side, uint32_t line) const;
  float heightOf(int64_t row) const;
  /// The neighbouring rows that are not hidden. They may be -1 or the number of rows.
  int64_t next(int64_t row) const;
  int64_t previous(int64_t row) const;
  void setFilter(std::shared_ptr<const LineFilter> next);

  void scrollBy(float pixels);
  /// Puts the top of `row` that far below the top of the view.
  void place(int64_t row, float y);
  /// Where the top of `row` is, if all of the row is in sight.
  std::optional<float> placeOf(int64_t row) const;

  bool folded(uint32_t line) const { return folds.contains(line); }
  void setFolded(llvm::ArrayRef<uint32_t> lines, bool fold);
  void unfoldAll();
  void unfoldAround(uint32_t line);

  std::shared_ptr<const Document> document;
  DiffMode mode = DiffMode::Inline;
  Language language = Language::Mlir;
  bool wrap = true;
  /// A line that is shown at length.
  uint32_t openLine = 0;
  /// Where the chips of that line start that are open too.
  std::set<const char *> openChips;
  CodeChips *chips = nullptr;
  bool foldsScripts = false;
  /// The room left of the text, the part of that which notes take, and the room right of it.
  float gutter = 0, noteWidth = 0, margin = 0;
  float lineHeight = 1, viewHeight = 0;
  /// The width of the text, and how far it is scrolled where it does not wrap.
  int columns = 80, firstColumn = 0;

  int64_t top = 0;
  /// How much of the top row is out of sight.
  float offset = 0;

private:
  void findHiddenRows();
  std::vector<std::pair<int64_t, int64_t>> filteredRuns() const;
  /// The run of hidden rows that holds `row`, or null.
  const std::pair<const int64_t, int64_t> *hiding(int64_t row) const;

  /// From the line that opens a region to the one that closes it.
  std::map<uint32_t, uint32_t> folds;
  std::shared_ptr<const LineFilter> filter;
  bool scriptsOpened = false;
  /// From the first to the last row of each run of hidden rows.
  std::map<int64_t, int64_t> hidden;
};

} // namespace tilescope::gui
