// What the pictures of GPU layouts share: naming owners, and isolating one.
#pragma once

#include "viz/LayoutGrid.h"

namespace tilescope::viz {

/// The size of `axis`, or 0 where the layout lacks it.
int64_t countOn(const Layout &layout, llvm::StringRef axis);
/// The indices on `axis` that hold `element`.
Indices idsOf(const Layout &layout, const std::string &axis, llvm::ArrayRef<int64_t> element);
/// `lane 3`, `subgroups 0,4`.
std::string ownersInWords(const Layout &layout, const std::string &axis,
                          llvm::ArrayRef<int64_t> element);

/// The element under a hit on a grid of `shape` that is folded plainly.
Indices elementUnder(const Hit &hit, const Indices &shape);
void markElement(const PaintedGrid &grid, const Indices &shape, llvm::ArrayRef<int64_t> element);

/// `whole`, an `ownerGrid`, with each cell showing the one that `cellAt` gives for it.
Grid shiftedGrid(const Grid &whole,
                 const std::function<Indices(int64_t row, int64_t column)> &cellAt);

/// The smallest aligned part that has all lanes, with the registers that lie next to them.
/// The last two axes of `layout` are those.
Indices laneWindow(const Layout &layout);

/// A choice, named after the axis, of `all` or one of `count` owners.
Control isolationControl(const std::string &axis, int64_t count);
std::optional<int64_t> isolatedOn(const View &view, llvm::StringRef axis);
/// Isolates the next of `ids` after the one that is isolated, and after the last of them, none.
void isolateNext(View &view, const std::string &axis, const Indices &ids);

} // namespace tilescope::viz
