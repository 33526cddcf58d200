#include "viz/ProductGrids.h"

namespace tilescope::viz {

Rect arrangeProduct(std::array<Grid, 3> &grids, const Rect &room, double mostStretch) {
  constexpr double gap = 16, leastSide = 32;
  auto &[a, b, c] = grids;
  Size margins = marginsOf(a);
  double ruler = std::max(marginsOf(b).width, marginsOf(c).width);
  Size space{std::max(room.width - margins.width - ruler - gap, 4 * leastSide),
             std::max(room.height - 2 * margins.height - gap / 2, 3 * leastSide)};

  // In heights of a cell.
  double leftCells = a.columns * a.aspect;
  double rightCells = std::max(b.columns * b.aspect, c.columns * c.aspect);
  double upperCells = b.rows, lowerCells = std::max(a.rows, c.rows);
  double widest = space.width / (leftCells + rightCells);
  double cell = std::min({widest, space.height / (upperCells + lowerCells), c.largestCell});
  double stretch = std::min(widest / cell, mostStretch);

  // Where cells are mere specks, a thin matrix is given room to thicken in.
  bool specks = cell < 4;
  auto length = [&](double cells, double available) {
    return specks ? std::clamp(cells * cell, leastSide, available - leastSide) : cells * cell;
  };
  double left = margins.width + length(leftCells * stretch, space.width);
  double upper = margins.height + length(upperCells, space.height);
  double lower = margins.height + length(lowerCells, space.height);
  double cellsStart = room.x + left + gap + ruler, below = room.y + upper + gap / 2;
  double right = specks ? cellsStart + length(rightCells * stretch, space.width) : room.right();
  auto onTheRight = [&](const Grid &grid, double top, double height) {
    double x = cellsStart - marginsOf(grid).width;
    return Rect{x, top, right - x, height};
  };
  a.room = {room.x, below, left, lower};
  b.room = onTheRight(b, room.y, upper);
  c.room = onTheRight(c, below, lower);
  for (Grid &grid : grids) {
    grid.aspect *= stretch;
    grid.largestCell = specks ? grid.largestCell : cell;
  }
  return {room.x, room.y, left, upper};
}

void nameProductAxes(std::array<Grid, 3> &grids) {
  auto &[a, b, c] = grids;
  a.rowAxis = c.rowAxis = "m";
  b.columnAxis = c.columnAxis = "n";
  a.columnAxis = b.rowAxis = "k";
}

} // namespace tilescope::viz
