// A, B and C of a product on a GPU, placed so that a row of A and a column of B meet at their
// element of C. Colour says who holds an element; rings say what the isolated owner needs.
#pragma once

#include "viz/Grid.h"

#include <array>
#include <set>

namespace tilescope::viz {

/// Runs of rows of A and of columns of B, as their first and their count.
struct ProductNeeds {
  std::set<std::pair<int64_t, int64_t>> rows, columns;
};

/// The grids get the parts 0, 1 and 2. A subtitle that one has already follows its shape.
void drawOwnedProduct(Scene &scene, const View &view, llvm::StringRef caption,
                      std::array<Grid, 3> grids, const ProductNeeds &needs);

} // namespace tilescope::viz
