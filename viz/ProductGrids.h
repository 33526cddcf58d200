#pragma once

#include "viz/Grid.h"

#include <array>

namespace tilescope::viz {

/// Sets the rooms of the grids of A, B and C as a product is taught: B above, A on the left, and C
/// where they meet. Their rows are equally high, and their cells widen by up to `mostStretch` to
/// use the room. Returns the corner that is left free, above A.
Rect arrangeProduct(std::array<Grid, 3> &grids, const Rect &room, double mostStretch = 1);

/// Names the axes of A, B and C, which are `m`, `n` and `k`.
void nameProductAxes(std::array<Grid, 3> &grids);

} // namespace tilescope::viz
