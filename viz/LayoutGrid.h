#pragma once

#include "viz/Grid.h"

namespace tilescope::viz {

/// Lays a shape of any rank out flat: some dimensions run down the rows, and the rest along the
/// columns, each in mixed radix with the earlier dimensions slower.
struct Folding {
  Indices shape;
  /// For each dimension, whether it runs along the columns.
  std::vector<bool> across;

  /// The last dimension runs along the columns.
  static Folding plain(Indices shape);

  int64_t rows() const { return extent(false); }
  int64_t columns() const { return extent(true); }
  Indices indexAt(int64_t row, int64_t column) const;
  /// {row, column}, as in a hit.
  Indices cellOf(llvm::ArrayRef<int64_t> index) const;
  /// The unbroken rows and columns of a block of the shape `block`.
  Grid::Blocks blocksOf(llvm::ArrayRef<int64_t> block) const;

private:
  int64_t extent(bool columns) const;
};

/// A colour for an index on `axis`, from the palette of that level, that differs from those of its
/// neighbours in every direction.
Color ownerColor(const Axis &axis, int64_t index);

/// `3`, `0,4`, `8-11` or `0,4,…,28`.
std::string ownersText(llvm::ArrayRef<int64_t> ids);

/// A grid of the elements of `layout`, folded plainly, in blocks that are coloured and labelled by
/// their owners on `axis`. With `isolated`, what that owner does not hold is dimmed. The caller
/// sets the part, room and title. `layout` must outlive the grid.
Grid ownerGrid(const Layout &layout, const std::string &axis, std::optional<int64_t> isolated = {});

/// `ownerGrid` without title or rulers, as large as fits `room`.
void paintThumbnail(Scene &scene, const Rect &room, const Layout &layout, const std::string &axis);

} // namespace tilescope::viz
