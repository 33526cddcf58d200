// Grids of cells, from one to billions. Each zooms and pans within its own frame, so titles and
// rulers stay in place, and drawing one costs the same at any size.
#pragma once

#include "viz/Picture.h"

namespace tilescope::viz {

struct Grid {
  /// The part of its hits. Each grid of a picture has its own.
  int part = 0;
  /// The space for title, rulers and cells. The cells keep their aspect, and start at the top left.
  Rect room;
  int64_t rows = 1, columns = 1;
  std::string title, subtitle;

  /// The colour of a cell. Where cells are too small to see, it is asked only for the first of
  /// each patch of `span` rows or columns.
  std::function<Color(int64_t row, int64_t column, int64_t span)> fill;
  /// Asked only where cells have room for text, and shown where it fits.
  std::function<std::string(int64_t row, int64_t column)> label;

  /// Lines around every `rows` by `columns` cells, where there is room for them.
  struct Blocks {
    int64_t rows = 1, columns = 1;
    /// Given a block's first cell. The finest level whose labels fit is the one that is labelled.
    std::function<std::string(int64_t row, int64_t column)> label;
    /// Where not 0, blocks start anew after this many rows or columns, as in a stack of matrices.
    int64_t rowPeriod = 0, columnPeriod = 0;
  };
  /// Finest first.
  std::vector<Blocks> blocks;

  bool rulers = true;
  /// What the rulers say, where that is not the row's or column's number.
  std::function<std::string(int64_t)> rowLabel, columnLabel;
  /// What the rows and the columns count, as `m` and `k`.
  std::string rowAxis, columnAxis;
  /// Whether each element has several owners, which stripes show.
  bool shared = false;
  /// Width over height of a cell.
  double aspect = 1;
  /// The greatest height of a cell before any zooming.
  double largestCell = 36;
  /// False for a thumbnail, which has no hits and does not zoom.
  bool interactive = true;
};

/// A grid that has been drawn, to draw more on.
struct PaintedGrid {
  Scene &scene;
  CellMap map;
  /// The cells that are in sight.
  Rect frame;
  /// The frame with its title and rulers.
  Rect bounds;

  /// Where some cells lie, which may be outside `frame`.
  Rect rectOf(int64_t row, int64_t column, int64_t rows = 1, int64_t columns = 1) const;
  /// Rings some cells so that they stand out on any fill, however small they are.
  void mark(int64_t row, int64_t column, int64_t rows = 1, int64_t columns = 1,
            Color color = Color::Text) const;
};

PaintedGrid paintGrid(Scene &scene, const View &view, const Grid &grid);

/// What the title and the rulers take, to the left of the cells and above them.
Size marginsOf(const Grid &grid);

/// Joins a part of one grid to the grid that enlarges it, which lies to its right or below it.
void paintZoomLines(Scene &scene, const Rect &part, const Rect &enlarged);

Size zoomedCell(const CellMap &map, double zoom);
/// `window`, moved and zoomed no further than the grid allows.
GridWindow confined(GridWindow window, const CellMap &map);

struct LegendEntry {
  Color color;
  std::string label;
  /// Makes the entry answer to the pointer.
  std::optional<Hit> hit;
};

/// Swatches with labels, in rows of `width` from `corner` down. Returns the y below them.
double paintLegend(Scene &scene, Point corner, double width, llvm::ArrayRef<LegendEntry> entries);

/// Splits `room` into `count` cells, row by row, in as many columns as make them largest for
/// contents whose width over height is `aspect`.
std::vector<Rect> splitRoom(const Rect &room, size_t count, double aspect = 1, double gap = 24);

} // namespace tilescope::viz
