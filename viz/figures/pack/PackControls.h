#pragma once

#include "core/model/figures/PackFigure.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// Open sizes, vscale, the first packing's tiles and transposes, and the holder.
std::vector<Control> packControls(const PackFigure &figure);

struct AdjustedPack {
  PackFigure figure;
  /// Whether a setting goes against the IR, as opposed to filling in what it leaves open.
  bool whatIf = false;
};
AdjustedPack adjustPack(const PackFigure &figure, const View &view);

} // namespace tilescope::viz
