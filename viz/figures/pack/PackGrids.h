#pragma once

#include "viz/figures/pack/PackedFigure.h"

namespace tilescope::viz {

/// Makes and paints the grids of one drawing of a pack figure. The caller places them.
class PackGrids {
public:
  PackGrids(Scene &scene, const View &view, const PackedFigure &figure)
      : spot(figure.focusOf(view)), scene(scene), view(view), figure(figure) {}

  Grid levelGrid(size_t operand, size_t level);
  /// Paints a `levelGrid`, and marks the focus on it.
  PaintedGrid paintLevel(const Grid &grid);
  /// Paints a `levelGrid` whose cells have come only a share of the way from the level before.
  PaintedGrid paintMoving(const Grid &grid, double share);
  /// A few cells of `whole`, large enough for their labels.
  void paintLens(const PaintedGrid &whole, size_t operand, size_t level, const Rect &room);
  /// Returns the y below it.
  double paintHolder(size_t operand, const Rect &room);

  const std::optional<PackedFigure::Spot> spot;
  /// How many cells a patch of each operand's first grid stands for.
  std::array<int64_t, 3> spans{1, 1, 1};

private:
  using ElementAt = std::function<std::optional<Indices>(int64_t row, int64_t column)>;
  void fillWith(Grid &grid, const ElementAt &elementAt);
  void markLinked(const PaintedGrid &painted, size_t operand, size_t level);

  Scene &scene;
  const View &view;
  const PackedFigure &figure;
};

} // namespace tilescope::viz
