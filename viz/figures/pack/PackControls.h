#pragma once

#include "core/model/figures/PackFigure.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// The value of the control `move` at which the cells have reached their packed order.
constexpr int64_t movesToPack = 10;

/// Open sizes, vscale, the first packing's tiles and transposes, the holder, and how to draw.
std::vector<Control> packControls(const PackFigure &figure);

struct AdjustedPack {
  PackFigure figure;
  /// Whether a setting goes against the IR, as opposed to filling in what it leaves open.
  bool whatIf = false;
};
AdjustedPack adjustPack(const PackFigure &figure, const View &view);

} // namespace tilescope::viz
