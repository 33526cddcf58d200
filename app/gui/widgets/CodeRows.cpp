#include "app/gui/widgets/CodeRows.h"

#include "app/gui/widgets/CodeChips.h"
#include "core/text/TextStructure.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

namespace tilescope::gui {

void CodeRows::show(std::shared_ptr<const Document> next, DiffMode nextMode) {
  uint32_t topLine = 1;
  llvm::StringSet<> foldedFunctions;
  if (document && top < rows().size()) {
    DiffRows::Row row = rows().at(top);
    topLine = row.after ? row.after : document->texts().counterpart(DiffSide::Before, row.before);
  }
  bool newText = !document || document->after != next->after;
  if (document && newText) {
    if (!document->scripts.empty())
      scriptsOpened = llvm::none_of(document->scripts, [&](uint32_t line) { return folded(line); });
    openChips.clear();
    for (const auto &fold : std::exchange(folds, {}))
      foldedFunctions.insert(functionNameOn(document->after->line(fold.first)));
    if (document->after == next->before)
      topLine = next->texts().counterpart(DiffSide::Before, topLine);
  }
  document = std::move(next);
  mode = nextMode;
  top = topLine <= 1 ? 0 : rows().rowOf(topLine);
  std::vector<uint32_t> lines;
  if (!foldedFunctions.empty())
    llvm::copy_if(document->functions, std::back_inserter(lines), [&](uint32_t line) {
      return foldedFunctions.contains(functionNameOn(document->after->line(line)));
    });
  if (newText && foldsScripts && !scriptsOpened)
    llvm::append_range(lines, document->scripts);
  setFolded(lines, true);
}

CodeRows::SetLine CodeRows::layOut(DiffSide side, uint32_t line) const {
  constexpr int usualRows = 10, openRows = 60;
  // Chips can make a line several times shorter.
  constexpr int charactersPerColumn = 4;
  const Snapshot &all = side == DiffSide::After ? *document->after : *document->before;
  llvm::StringRef text = all.line(line);
  bool open = side == DiffSide::After && line == openLine;
  int width = wrap ? columns : firstColumn + 2 * columns;
  int maxRows = !wrap ? 1 : open ? openRows : usualRows;
  SetLine set;
  std::vector<StandIn> standIns;
  if (chips)
    for (Chip &chip : chips->on(all, text.take_front(width * maxRows * charactersPerColumn))) {
      bool isOpen = open && openChips.contains(chip.span.begin());
      if (isOpen && chip.meaning.empty())
        continue;
      standIns.push_back(isOpen ? StandIn{chip.spelling, 0, chip.meaning}
                                : StandIn{chip.span, CodeChips::columnsFor(chip)});
      set.chips.push_back(std::move(chip));
    }
  static_cast<LineLayout &>(set) = layOutLine(text, language, width, maxRows, standIns);
  return set;
}

float CodeRows::heightOf(int64_t index) const {
  if (!wrap)
    return lineHeight;
  DiffRows::Row row = rows().at(index);
  int count = row.after ? layOut(DiffSide::After, row.after).rows : 1;
  if (row.before && (split() || !row.after))
    count = std::max(count, layOut(DiffSide::Before, row.before).rows);
  return count * lineHeight;
}

const std::pair<const int64_t, int64_t> *CodeRows::hiding(int64_t row) const {
  auto after = hidden.upper_bound(row);
  return after != hidden.begin() && std::prev(after)->second >= row ? &*std::prev(after) : nullptr;
}

int64_t CodeRows::next(int64_t row) const {
  const auto *run = hiding(row + 1);
  return run ? run->second + 1 : row + 1;
}

int64_t CodeRows::previous(int64_t row) const {
  const auto *run = hiding(row - 1);
  return run ? run->first - 1 : row - 1;
}

void CodeRows::scrollBy(float pixels) {
  int64_t size = rows().size();
  top = previous(std::clamp<int64_t>(top + 1, 1, std::max<int64_t>(size, 1)));
  if (top < 0)
    top = next(top);
  offset += pixels;
  // Leave no more than a line empty below the end.
  float below = lineHeight - offset;
  for (int64_t row = top; row < size && below < viewHeight; row = next(row))
    below += heightOf(row);
  offset -= std::max(0.F, viewHeight - below);
  while (offset < 0 && previous(top) >= 0) {
    top = previous(top);
    offset += heightOf(top);
  }
  offset = std::max(offset, 0.F);
  while (next(top) < size && offset >= heightOf(top)) {
    offset -= heightOf(top);
    top = next(top);
  }
}

void CodeRows::place(int64_t row, float y) {
  top = row;
  offset = 0;
  scrollBy(-y);
}

std::optional<float> CodeRows::placeOf(int64_t wanted) const {
  float y = -offset;
  int64_t row = top;
  for (; row < wanted && y < viewHeight; row = next(row))
    y += heightOf(row);
  if (row == wanted && y >= 0 && y + std::min(heightOf(row), viewHeight / 2) <= viewHeight)
    return y;
  return std::nullopt;
}

void CodeRows::setFolded(llvm::ArrayRef<uint32_t> lines, bool fold) {
  for (uint32_t line : lines)
    if (!fold)
      folds.erase(line);
    else if (uint32_t end = regionEnd(*document->after, line); end > line + 1)
      folds[line] = end;
  findHiddenRows();
}

void CodeRows::unfoldAll() {
  folds.clear();
  findHiddenRows();
}

void CodeRows::unfoldAround(uint32_t line) {
  if (std::erase_if(folds, [&](auto fold) { return fold.first < line && line < fold.second; }))
    findHiddenRows();
}

void CodeRows::setFilter(std::shared_ptr<const LineFilter> next) {
  if (filter == next)
    return;
  filter = std::move(next);
  findHiddenRows();
}

std::vector<std::pair<int64_t, int64_t>> CodeRows::filteredRuns() const {
  std::vector<std::pair<int64_t, int64_t>> runs;
  for (int64_t index = 0; filter && index < rows().size(); ++index) {
    DiffRows::Row row = rows().at(index);
    if (llvm::binary_search(filter->after, row.after) ||
        ((!row.after || split()) && llvm::binary_search(filter->before, row.before)))
      continue;
    if (runs.empty() || runs.back().second + 1 < index)
      runs.emplace_back(index, index);
    runs.back().second = index;
  }
  return runs;
}

void CodeRows::findHiddenRows() {
  std::vector<std::pair<int64_t, int64_t>> runs = filteredRuns();
  for (auto [start, end] : folds)
    runs.emplace_back(rows().rowOf(start) + 1, rows().rowOf(end) - 1);
  llvm::sort(runs);
  hidden.clear();
  for (auto [first, last] : runs)
    if (!hidden.empty() && first <= hidden.rbegin()->second + 1)
      hidden.rbegin()->second = std::max(hidden.rbegin()->second, last);
    else
      hidden.emplace_hint(hidden.end(), first, last);
}

} // namespace tilescope::gui
