// A recording cannot hold every value of a control, or every cell of a large grid. These choose.
#pragma once

#include "viz/Picture.h"

namespace tilescope::viz {

/// The values at which a control is recorded, ascending and with `current` among them.
std::vector<int64_t> stopsOf(const Control &control, int64_t current);
std::string stopLabel(const Control &control, int64_t value);

/// The rows or the columns in sight, in patches of `step`. The middle one stands for its patch.
struct Stride {
  int64_t first = 0, end = 1, step = 1;

  int64_t patches() const { return (end - first + step - 1) / step; }
  int64_t middleOf(int64_t patch) const {
    return std::min(first + patch * step + step / 2, end - 1);
  }
};

/// Where the pointer finds something in an area. One that is no grid has a single patch.
struct Lattice {
  Stride rows, columns;

  double size() const { return double(rows.patches()) * double(columns.patches()); }
};

/// How many cells and other things of `areas` are in sight.
double countSpots(llvm::ArrayRef<HitArea> areas);

/// One for each area, with about `most` patches between them. The grids with the largest cells
/// keep them all, and the others have patches of one size.
std::vector<Lattice> latticesOf(llvm::ArrayRef<HitArea> areas, double most);

} // namespace tilescope::viz
