#pragma once

#include "viz/figures/pack/PackedFigure.h"

namespace tilescope::viz {

constexpr double memoryStripHeight = 46;

/// A stretch of one tensor in address order, over its cache lines. What is followed along with
/// `element` is lit and counted.
struct MemoryStrip {
  const PackedFigure &figure;
  size_t operand, level;
  Indices element;
  /// At which the operand is coloured.
  int64_t span = 1;
  /// Below 1, the lit cells are only so far on their way from the level before.
  double moved = 1;

  void paint(Scene &scene, const View &view, Point corner, double width) const;
};

} // namespace tilescope::viz
