#include "core/text/DiffRows.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

DiffRows::DiffRows(const LineDiff &diff, uint32_t afterLines, DiffMode mode)
    : hunks(diff.hunks), mode(mode) {
  int64_t extra = 0;
  firstRows.reserve(hunks.size());
  for (const Hunk &hunk : hunks) {
    firstRows.push_back(hunk.afterStart - 1 + extra);
    extra += rowsIn(hunk) - hunk.afterCount;
  }
  rowCount = afterLines + extra;
}

int64_t DiffRows::rowsIn(const Hunk &hunk) const {
  if (mode == DiffMode::SideBySide)
    return std::max(hunk.beforeCount, hunk.afterCount);
  return hunk.afterCount + (mode == DiffMode::Inline ? hunk.beforeCount : 0);
}

DiffRows::Row DiffRows::at(int64_t row) const {
  size_t passed = llvm::upper_bound(firstRows, row) - firstRows.begin();
  if (passed == 0)
    return {static_cast<uint32_t>(row + 1), static_cast<uint32_t>(row + 1)};
  const Hunk &hunk = hunks[passed - 1];
  uint32_t offset = row - firstRows[passed - 1];
  if (uint32_t rows = rowsIn(hunk); offset >= rows)
    return {hunk.beforeEnd() + offset - rows, hunk.afterEnd() + offset - rows};
  uint32_t before = offset < hunk.beforeCount ? hunk.beforeStart + offset : 0;
  if (mode == DiffMode::Inline)
    return {before, before ? 0 : hunk.afterStart + offset - hunk.beforeCount, true};
  uint32_t after = offset < hunk.afterCount ? hunk.afterStart + offset : 0;
  return {mode == DiffMode::After ? 0 : before, after, true};
}

int64_t DiffRows::rowOf(uint32_t afterLine) const {
  size_t passed = std::ranges::upper_bound(hunks, afterLine, {}, &Hunk::afterStart) - hunks.begin();
  if (passed == 0)
    return int64_t{afterLine} - 1;
  const Hunk &hunk = hunks[passed - 1];
  if (afterLine >= hunk.afterEnd())
    return firstRows[passed - 1] + rowsIn(hunk) + (afterLine - hunk.afterEnd());
  return firstRows[passed - 1] + (mode == DiffMode::Inline ? hunk.beforeCount : 0) +
         (afterLine - hunk.afterStart);
}

} // namespace tilescope
