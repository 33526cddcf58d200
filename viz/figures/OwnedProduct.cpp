#include "viz/figures/OwnedProduct.h"

#include "viz/ProductGrids.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {

namespace {
enum Part { A, B, C };
} // namespace

/// An element, and in the other matrices the row or column that it meets.
static void markFocus(const PaintedGrid &painted, Part part, const Hit &focus, const Grid &grid) {
  int64_t row = focus.index[0], column = focus.index[1];
  if (focus.part == part)
    painted.mark(row, column);
  else if (focus.part == A)
    painted.mark(part == B ? column : row, 0, 1, grid.columns);
  else if (focus.part == B)
    painted.mark(0, part == A ? row : column, grid.rows, 1);
  else if (part == A)
    painted.mark(row, 0, 1, grid.columns);
  else
    painted.mark(0, column, grid.rows, 1);
}

void drawOwnedProduct(Scene &scene, const View &view, llvm::StringRef caption,
                      std::array<Grid, 3> grids, const ProductNeeds &needs) {
  double top = scene.paragraph({0, 0}, scene.room.width, caption, {Color::Muted, 12});
  for (auto [part, grid] : llvm::enumerate(grids)) {
    grid.part = part;
    grid.title = std::string(1, "ABC"[part]);
    grid.subtitle = shapeText({grid.rows, grid.columns}) + grid.subtitle;
  }
  nameProductAxes(grids);
  arrangeProduct(
      grids, {0, top + 12, scene.room.width, std::max(scene.room.height - top - 16, 260.0)}, 1.6);
  for (auto [part, grid] : llvm::enumerate(grids)) {
    PaintedGrid painted = paintGrid(scene, view, grid);
    scene.outline(painted.frame.grown(1.5), Color::operand(part), 3);
    if (part == A)
      for (auto [first, count] : needs.rows)
        painted.mark(first, 0, count, grid.columns, Color::Accent);
    if (part == B)
      for (auto [first, count] : needs.columns)
        painted.mark(0, first, grid.rows, count, Color::Accent);
    if (view.focus() && view.focus()->part <= C)
      markFocus(painted, Part(part), *view.focus(), grid);
  }
}

} // namespace tilescope::viz
