#include "app/gui/widgets/CodeRows.h"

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
  if (document && document->after != next->after) {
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
  setFolded(lines, true);
}

LineLayout CodeRows::layOut(DiffSide side, uint32_t line) const {
  constexpr int usualRows = 10, openRows = 60;
  llvm::StringRef text = (side == DiffSide::After ? document->after : document->before)->line(line);
  if (!wrap)
    return layOutLine(text, language, firstColumn + 2 * columns, 1);
  return layOutLine(text, language, columns,
                    side == DiffSide::After && line == openLine ? openRows : usualRows);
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
  offset += pixels;
  // Leave no more than a line empty below the end.
  float below = lineHeight - offset;
  for (int64_t row = top; row < size && below < viewHeight; row = next(row))
    below += heightOf(row);
  offset -= std::max(0.F, viewHeight - below);
  while (offset < 0 && top > 0) {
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
  hidden.clear();
}

void CodeRows::unfoldAround(uint32_t line) {
  if (std::erase_if(folds, [&](auto fold) { return fold.first < line && line < fold.second; }))
    findHiddenRows();
}

void CodeRows::findHiddenRows() {
  hidden.clear();
  uint32_t reached = 0;
  for (auto [start, end] : folds)
    if (start >= reached) {
      hidden[rows().rowOf(start) + 1] = rows().rowOf(end) - 1;
      reached = end;
    }
}

} // namespace tilescope::gui
