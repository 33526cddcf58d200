#pragma once

#include "viz/figures/pack/PackedFigure.h"

namespace tilescope::viz {

/// Each operand's chain of tensors or, where nothing is packed, the product as it is taught.
void paintPacking(Scene &scene, const View &view, const PackedFigure &figure);

} // namespace tilescope::viz
