#include "core/numerics/Sheet.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <map>

namespace tilescope {
namespace {

constexpr size_t mostRects = 4000;
constexpr int64_t longestSingleRow = 256;

/// Joins `runs`, which are sorted rectangles of one row each, along rows and then down columns.
std::vector<CellRect> joined(llvm::ArrayRef<CellRect> runs) {
  std::vector<CellRect> rows;
  for (const CellRect &run : runs) {
    CellRect *last = rows.empty() ? nullptr : &rows.back();
    if (last && last->row == run.row && run.column <= last->column + last->columns)
      last->columns = std::max(last->columns, run.column + run.columns - last->column);
    else
      rows.push_back(run);
  }
  std::vector<CellRect> rects;
  std::map<std::pair<int64_t, int64_t>, size_t> lowestAt;
  for (const CellRect &run : rows) {
    auto [entry, isNew] = lowestAt.try_emplace({run.column, run.columns}, rects.size());
    if (!isNew && rects[entry->second].row + rects[entry->second].rows == run.row) {
      ++rects[entry->second].rows;
      continue;
    }
    entry->second = rects.size();
    rects.push_back(run);
  }
  return rects;
}

} // namespace

Sheet::Sheet(const BufferTraffic &buffer) {
  llvm::ArrayRef<int64_t> shape = buffer.shape;
  if (shape.size() < 2) {
    int64_t count = std::max<int64_t>(buffer.bytes / buffer.elementBytes, 1);
    blockColumns = count <= longestSingleRow
                       ? count
                       : int64_t(llvm::PowerOf2Ceil(uint64_t(std::sqrt(double(count)))));
    blockRows = llvm::divideCeilSigned(count, blockColumns);
    return;
  }
  size_t outerRank = std::min<size_t>(shape.size() - 2, 2);
  blockRows = shape[outerRank];
  blockColumns = llvm::product_of(shape.drop_front(outerRank + 1));
  if (outerRank == 1) {
    (blockRows > blockColumns ? blocksAcross : blocksDown) = shape[0];
  } else if (outerRank == 2) {
    // B is packed so that the blocks along K, which runs down, follow each other.
    runsDown = buffer.role == MatrixRole::B && !buffer.madeFrom.empty();
    blocksDown = shape[runsDown];
    blocksAcross = shape[!runsDown];
  }
}

CellRect Sheet::cellOf(int64_t element) const {
  int64_t block = element / (blockRows * blockColumns);
  int64_t down = runsDown ? block % blocksDown : block / blocksAcross;
  int64_t across = runsDown ? block / blocksDown : block % blocksAcross;
  return {down * blockRows + element / blockColumns % blockRows,
          across * blockColumns + element % blockColumns, 1, 1};
}

CellRect Sheet::between(int64_t first, int64_t last) const {
  CellRect from = cellOf(first), to = cellOf(last);
  return {std::min(from.row, to.row), std::min(from.column, to.column),
          std::abs(to.row - from.row) + 1, std::abs(to.column - from.column) + 1};
}

std::vector<CellRect> Sheet::cover(const llvm::BitVector &marks) const {
  std::vector<CellRect> runs;
  for (int64_t first = marks.find_first(); first >= 0;) {
    int64_t rowEnd = std::min<int64_t>((first / blockColumns + 1) * blockColumns, marks.size());
    int64_t gap = marks.find_first_unset_in(first, rowEnd), end = gap < 0 ? rowEnd : gap;
    runs.push_back(between(first, end - 1));
    first = marks.find_next(end - 1);
  }
  for (int64_t patch = 1;; patch *= 2) {
    llvm::sort(runs, [](const CellRect &a, const CellRect &b) {
      return std::pair(a.row, a.column) < std::pair(b.row, b.column);
    });
    std::vector<CellRect> rects = joined(runs);
    if (rects.size() <= mostRects) {
      for (CellRect &rect : rects)
        rect = {rect.row * patch, rect.column * patch,
                std::min(rect.rows * patch, rows() - rect.row * patch),
                std::min(rect.columns * patch, columns() - rect.column * patch)};
      return rects;
    }
    for (CellRect &run : runs)
      run = {run.row / 2, run.column / 2, 1, (run.column + run.columns + 1) / 2 - run.column / 2};
  }
}

} // namespace tilescope
