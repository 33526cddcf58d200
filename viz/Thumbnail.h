#pragma once

#include "core/base/Registered.h"
#include "core/model/Figure.h"
#include "core/model/Layout.h"
#include "viz/Color.h"

namespace tilescope::viz {

/// A layout in a few cells, small enough to stand in a line of code.
struct Thumbnail {
  int rows = 0, columns = 0;
  /// Row by row.
  std::vector<Color> cells;
};

/// The blocks of `layout` in the colours of their owners on `axis`; of very many, the first.
Thumbnail thumbnailOf(const Layout &layout, const std::string &axis);

/// A kind of attribute that has a thumbnail. A target adds one as `Registered<ThumbnailKind>`.
struct ThumbnailKind {
  /// As in `#dialect.layout`.
  std::vector<std::string> attributes;
  /// Absent for a figure of another kind.
  std::optional<Thumbnail> (*read)(const Figure &figure);
};

} // namespace tilescope::viz
