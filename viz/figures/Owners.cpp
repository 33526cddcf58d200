#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace tilescope::viz {

int64_t countOn(const Layout &layout, llvm::StringRef axis) {
  std::optional<size_t> place = layout.axisNamed(axis);
  return place ? layout.axes()[*place].size() : 0;
}

Indices idsOf(const Layout &layout, const std::string &axis, llvm::ArrayRef<int64_t> element) {
  Indices ids;
  for (const Indices &owner : layout.ownersOf(element, axis))
    ids.push_back(owner.front());
  return ids;
}

std::string ownersInWords(const Layout &layout, const std::string &axis,
                          llvm::ArrayRef<int64_t> element) {
  Indices ids = idsOf(layout, axis, element);
  return formatText("{0}{1} {2}", axis, ids.size() > 1 ? "s" : "", ownersText(ids));
}

Indices elementUnder(const Hit &hit, const Indices &shape) {
  return Folding::plain(shape).indexAt(hit.index[0], hit.index[1]);
}

void markElement(const PaintedGrid &grid, const Indices &shape, llvm::ArrayRef<int64_t> element) {
  Indices cell = Folding::plain(shape).cellOf(element);
  grid.mark(cell[0], cell[1]);
}

Grid shiftedGrid(const Grid &whole, const std::function<Indices(int64_t, int64_t)> &cellAt) {
  Grid grid = whole;
  grid.fill = [cellAt, fill = whole.fill](int64_t row, int64_t column, int64_t span) {
    Indices cell = cellAt(row, column);
    return fill(cell[0], cell[1], span);
  };
  for (Grid::Blocks &blocks : grid.blocks)
    blocks.label = [cellAt, label = blocks.label](int64_t row, int64_t column) {
      Indices cell = cellAt(row, column);
      return label(cell[0], cell[1]);
    };
  return grid;
}

Indices laneWindow(const Layout &layout) {
  constexpr int64_t mostCells = 256;
  Indices window(layout.shape().size(), 1);
  for (const Digit &digit : layout.axes().end()[-2].digits) {
    if (digit.flips)
      return layout.shape();
    if (digit.distinct() > 1)
      window[digit.dimension] = std::max(window[digit.dimension], digit.stride * digit.distinct());
  }
  for (const Digit &digit : llvm::reverse(layout.axes().back().digits)) {
    int64_t cells = std::accumulate(window.begin(), window.end(), digit.size, std::multiplies());
    if (!digit.flips && digit.distinct() > 1 && digit.stride == window[digit.dimension] &&
        cells <= mostCells)
      window[digit.dimension] *= digit.size;
  }
  return window;
}

Control isolationControl(const std::string &axis, int64_t count) {
  std::vector<std::string> choices{"all"};
  for (int64_t id = 0; id < count; ++id)
    choices.push_back(std::to_string(id));
  return Control::choice(axis, llvm::StringRef(axis).take_front().upper() + axis.substr(1),
                         choices);
}

std::optional<int64_t> isolatedOn(const View &view, llvm::StringRef axis) {
  return view[axis] > 0 ? std::optional(view[axis] - 1) : std::nullopt;
}

void isolateNext(View &view, const std::string &axis, const Indices &ids) {
  auto next = llvm::find(ids, view[axis] - 1);
  next = next == ids.end() ? ids.begin() : std::next(next);
  view.settings[axis] = next == ids.end() ? 0 : *next + 1;
}

} // namespace tilescope::viz
