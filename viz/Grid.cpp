#include "viz/Grid.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <cmath>

namespace tilescope::viz {
namespace {

// In screen pixels.
constexpr double coarsestPatch = 5, smallestRuledCell = 9, smallestBlock = 7,
                 largestZoomedCell = 72;
constexpr double affordablePatches = 6000;
constexpr double titleHeight = 22, rulerHeight = 16;
const TextStyle rulerStyle{Color::Muted, 10, Face::Mono}, axisStyle{Color::Muted, 11, Face::Bold};

/// The rows or the columns of a grid.
struct Track {
  int64_t count;
  double origin, cell;
  /// The range in sight.
  int64_t first, end;

  Track(int64_t count, double origin, double cell, double from, double to)
      : count(count), origin(origin), cell(cell),
        first(std::clamp<double>(std::floor((from - origin) / cell + 1e-9), 0, count)),
        end(std::clamp<double>(std::ceil((to - origin) / cell - 1e-9), 0, count)) {}
  double at(int64_t index) const { return origin + index * cell; }
  int64_t indexAt(double place) const {
    return std::clamp<int64_t>((place - origin) / cell, 0, count - 1);
  }
  int64_t firstMultiple(int64_t step) const { return first / step * step; }
  /// The start and the length of each block in sight.
  std::vector<std::pair<int64_t, int64_t>> blocks(int64_t length, int64_t period) const {
    period = period ? period : count;
    std::vector<std::pair<int64_t, int64_t>> found;
    for (int64_t start = first - first % period % length; start < end; start += found.back().second)
      found.emplace_back(start, std::min(length, period - start % period));
    return found;
  }
  /// The least of `unit` times a power of two whose cells cover `length`.
  int64_t stepCovering(double length, int64_t unit = 1) const {
    while (unit * cell < length && unit < count)
      unit *= 2;
    return unit;
  }
};

std::string rulerText(const std::function<std::string(int64_t)> &label, int64_t index) {
  return label ? label(index) : std::to_string(index);
}

CellMap placeCells(const Grid &grid, const View &view) {
  Rect room = grid.room;
  auto [left, top] = marginsOf(grid);
  room = {room.x + left, room.y + top, std::max(room.width - left, 8.0),
          std::max(room.height - top, 8.0)};

  double height = std::min(
      {room.height / grid.rows, room.width / grid.columns / grid.aspect, grid.largestCell});
  // A long, thin grid is stretched across, so that it stays more than a line.
  auto thickened = [&](double cell, int64_t count, double space) {
    return std::max(cell, std::min({std::min(space, 48.0) / count, 16.0, grid.largestCell}));
  };
  Size cell{thickened(height * grid.aspect, grid.columns, room.width),
            thickened(height, grid.rows, room.height)};
  CellMap map{grid.rows, grid.columns, room.corner(), cell, room, cell};
  auto found = view.windows.find(grid.part);
  if (!grid.interactive || found == view.windows.end())
    return map;

  GridWindow window = confined(found->second, map);
  map.cell = zoomedCell(map, window.zoom);
  map.origin = room.corner() - Point{window.column * map.cell.width, window.row * map.cell.height};
  return map;
}

class GridPainter {
public:
  GridPainter(const Grid &grid, const PaintedGrid &painted, const Rect &seen)
      : grid(grid), painted(painted), scene(painted.scene), frame(painted.frame),
        rows(grid.rows, painted.map.origin.y, painted.map.cell.height, seen.y, seen.bottom()),
        columns(grid.columns, painted.map.origin.x, painted.map.cell.width, seen.x, seen.right()) {}

  void paint() {
    if (grid.fill)
      paintCells();
    if (grid.shared)
      scene.stripe(frame, Color(Color::Background).faded(0.28));
    if (std::min(rows.cell, columns.cell) * scene.zoom >= smallestRuledCell)
      paintLines({1, 1}, Color(Color::Background).faded(0.35), 1);
    for (auto [level, blocks] : llvm::enumerate(grid.blocks))
      paintLines(blocks, Color::Background, level + 1 == grid.blocks.size() ? 2.5 : 1.25);
    bool labelled = paintLabels({1, 1, grid.label});
    for (const Grid::Blocks &blocks : grid.blocks)
      labelled = labelled || paintLabels(blocks);
    scene.outline(frame, Color::Border);
    if (grid.rulers)
      paintRulers();
  }

private:
  Color fillAt(int64_t row, int64_t column) const {
    return grid.fill ? grid.fill(row, column, std::max(rowSpan, columnSpan)) : Color();
  }

  /// Neighbours of one colour become one box, along a row and then down equal rows.
  void paintCells() {
    using Runs = std::vector<std::pair<int64_t, Color>>;
    Runs pending;
    int64_t top = rows.firstMultiple(rowSpan);
    auto flush = [&](int64_t bottom) {
      for (auto [i, run] : llvm::enumerate(pending)) {
        int64_t end = i + 1 < pending.size() ? pending[i + 1].first : columns.end;
        scene.fill(painted.rectOf(top, run.first, bottom - top, end - run.first).clippedTo(frame),
                   run.second);
      }
      top = bottom;
    };
    for (int64_t row = top; row < rows.end; row += rowSpan) {
      Runs runs;
      for (int64_t c = columns.firstMultiple(columnSpan); c < columns.end; c += columnSpan)
        if (Color color = fillAt(row, c); runs.empty() || runs.back().second != color)
          runs.emplace_back(c, color);
      if (runs != pending) {
        flush(row);
        pending = std::move(runs);
      }
    }
    flush(rows.end);
  }

  void paintLines(const Grid::Blocks &blocks, Color color, double thickest) {
    auto each = [&](const Track &track, int64_t step, int64_t period, auto rectAt) {
      double pitch = step * track.cell * scene.zoom;
      if (step < 1 || pitch < smallestBlock)
        return;
      double width = std::clamp(pitch / 16, 1.0, thickest) / scene.zoom;
      for (auto [start, length] : track.blocks(step, period))
        if (start > track.first)
          scene.fill(rectAt(track.at(start) - width / 2, width).clippedTo(frame), color);
    };
    each(rows, blocks.rows, blocks.rowPeriod,
         [&](double y, double w) { return Rect{frame.x, y, frame.width, w}; });
    each(columns, blocks.columns, blocks.columnPeriod,
         [&](double x, double w) { return Rect{x, frame.y, w, frame.height}; });
  }

  /// Labels all the blocks in sight at one size, or none of them.
  bool paintLabels(const Grid::Blocks &blocks) {
    double smallest = 8 / scene.zoom;
    Size block{std::min(blocks.columns, grid.columns) * columns.cell,
               std::min(blocks.rows, grid.rows) * rows.cell};
    double largest =
        std::max(std::clamp(block.height * 0.5, 12.0, 20.0), std::min(block.height * 0.22, 44.0));
    TextStyle style{{}, std::min(largest, block.height - 3), Face::Mono, Align::Center};
    if (!blocks.label || style.size < smallest || block.width < 1.3 * smallest)
      return false;
    double widest = block.width - std::clamp(block.width / 7, 3.0, 10.0);
    std::vector<std::pair<Rect, std::string>> labels;
    for (auto [row, height] : rows.blocks(blocks.rows, blocks.rowPeriod))
      for (auto [column, length] : columns.blocks(blocks.columns, blocks.columnPeriod)) {
        std::string text = blocks.label(row, column);
        if (double width = textWidth(text, style); width > widest)
          style.size *= widest / width;
        // Neighbours read as one word unless they stand apart, which large text can afford.
        constexpr double airyShare = 0.66, comfortableSize = 11;
        if (double width = textWidth(text, style); width > airyShare * block.width)
          style.size = std::max(style.size * airyShare * block.width / width,
                                std::min(style.size, comfortableSize));
        if (style.size < smallest)
          return false;
        labels.emplace_back(painted.rectOf(row, column, height, length).clippedTo(frame),
                            std::move(text));
      }
    for (auto &[rect, text] : labels) {
      if (rect.height < style.size || rect.width < textWidth(text, style))
        continue;
      paintLabel(rect, std::move(text), style);
    }
    return true;
  }

  /// No one ink suits both data and padding, so a label that lies on both gets a plate.
  void paintLabel(const Rect &block, std::string text, TextStyle style) {
    Size size{textWidth(text, style), style.size};
    Rect ink{block.center().x - size.width / 2, block.center().y - size.height / 2, size.width,
             size.height};
    auto under = [&](double x, double y) { return fillAt(rows.indexAt(y), columns.indexAt(x)); };
    Color first = under(ink.x, ink.y), last = under(ink.right() - 0.5, ink.bottom() - 0.5);
    if ((first.role == Color::Padding) != (last.role == Color::Padding)) {
      scene.fill(ink, Color(Color::Background).faded(0.8), 2);
      style.color = Color::Text;
    } else {
      // Of striped rows the first decides, so that neighbouring blocks get the same ink.
      Color middle = under(block.center().x, block.center().y);
      Color top = under(block.center().x, block.y + std::min(rows.cell / 2, 0.5));
      style.color = (top.role == middle.role && top.level == middle.level ? top : middle).ink();
    }
    scene.text(block.center(), std::move(text), style);
  }

  /// Ticks fall on the edges of blocks where those are close enough.
  int64_t tickStep(const Track &track, double pitch, int64_t Grid::Blocks::*side) const {
    int64_t unit = 1;
    for (const Grid::Blocks &blocks : grid.blocks)
      if (track.stepCovering(pitch, unit) * 3 / 2 >= blocks.*side && blocks.*side > 0)
        unit = blocks.*side;
    return track.stepCovering(pitch, unit);
  }

  void paintRulers() {
    TextStyle style = rulerStyle;
    style.align = Align::Right;
    int64_t step = tickStep(rows, rows.cell >= 12 ? 12 : 24, &Grid::Blocks::rows);
    for (int64_t row = rows.firstMultiple(step); row < rows.end; row += step)
      if (double y = rows.at(row) + std::max(rows.cell / 2, 4.0);
          y >= frame.y + 4 && y <= frame.bottom() - 3)
        scene.text({frame.x - 5, y}, rulerText(grid.rowLabel, row), style);
    if (!grid.rowAxis.empty())
      scene.text({grid.room.x, frame.y - 8}, grid.rowAxis + "↓", axisStyle);

    double widest = textWidth(rulerText(grid.columnLabel, grid.columns - 1), style);
    bool centered = columns.cell >= widest + 3;
    style.align = centered ? Align::Center : Align::Left;
    step = centered ? 1 : tickStep(columns, widest + 14, &Grid::Blocks::columns);
    for (int64_t column = columns.firstMultiple(step); column < columns.end; column += step) {
      double x = columns.at(column) + (centered ? columns.cell / 2 : 0);
      double left = x - (centered ? widest / 2 : 0);
      if (left >= frame.x - 0.5 && left + widest <= frame.right() + 0.5)
        scene.text({x, frame.y - 8}, rulerText(grid.columnLabel, column), style);
    }
  }

  const Grid &grid;
  const PaintedGrid &painted;
  Scene &scene;
  Rect frame;
  Track rows, columns;
  /// The least length that is asked for one colour. A small grid can afford finer patches.
  double patch = std::clamp(std::sqrt(frame.width * frame.height / affordablePatches) * scene.zoom,
                            1.5, coarsestPatch) /
                 scene.zoom;
  int64_t rowSpan = rows.stepCovering(patch), columnSpan = columns.stepCovering(patch);
};

/// The name of the columns stands over their far end, or else after the title.
void paintTitle(Scene &scene, const Grid &grid, const Rect &frame) {
  TextStyle bold{Color::Text, 13, Face::Bold}, muted{Color::Muted, 11.5};
  std::string axis = grid.columnAxis.empty() ? "" : grid.columnAxis + " →";
  double axisWidth = axis.empty() ? 0 : textWidth(axis, axisStyle) + 8;
  if (axisWidth > grid.room.width / 2 ||
      axisWidth + textWidth(grid.title, bold) > grid.room.width) {
    axis.clear();
    axisWidth = 0;
  }
  Point at{grid.room.x, grid.room.y + 9};
  at.x += scene.text(at, elided(grid.title, grid.room.width - axisWidth, bold), bold) + 8;
  if (double left = grid.room.right() - axisWidth - at.x; left > 30 && !grid.subtitle.empty())
    at.x += scene.text(at, elided(grid.subtitle, left, muted), muted) + 8;
  if (!axis.empty())
    scene.text({std::max(at.x, frame.right() - axisWidth + 8), at.y}, axis, axisStyle);
}

} // namespace

Size marginsOf(const Grid &grid) {
  double top = grid.title.empty() ? 0 : titleHeight;
  if (!grid.rulers)
    return {0, top};
  double numbers = textWidth(rulerText(grid.rowLabel, grid.rows - 1), rulerStyle) + 7;
  double name = grid.rowAxis.empty() ? 0 : textWidth(grid.rowAxis + "↓", axisStyle) + 3;
  return {std::max(numbers, name), top + rulerHeight};
}

/// A line that breaks off wherever it would cross a label.
static void lineBetweenLabels(Scene &scene, Point from, Point to, Color color, double width) {
  Point along = to - from;
  // As shares of the way.
  std::vector<std::pair<double, double>> breaks{{1, 1}};
  for (const Shape &shape : scene.shapes()) {
    const auto *text = std::get_if<Text>(&shape);
    if (!text)
      continue;
    Rect label = boundsOf(*text).grown(1);
    auto [left, right] =
        std::minmax({(label.x - from.x) / along.x, (label.right() - from.x) / along.x});
    auto [top, bottom] =
        std::minmax({(label.y - from.y) / along.y, (label.bottom() - from.y) / along.y});
    if (double in = std::max({0.0, left, top}), out = std::min({1.0, right, bottom}); in < out)
      breaks.emplace_back(in, out);
  }
  llvm::sort(breaks);
  double done = 0;
  for (auto [in, out] : breaks) {
    if (in > done)
      scene.line(from + along * done, from + along * in, color, width);
    done = std::max(done, out);
  }
}

void paintZoomLines(Scene &scene, const Rect &part, const Rect &enlarged) {
  if (part.empty())
    return;
  auto cornersOf = [](const Rect &rect) {
    return std::array{rect.corner(), Point{rect.right(), rect.y},
                      Point{rect.right(), rect.bottom()}, Point{rect.x, rect.bottom()}};
  };
  constexpr double leastSide = 4;
  std::array<Point, 4> small = cornersOf({part.x, part.y, std::max(part.width, leastSide),
                                          std::max(part.height, leastSide)}),
                       large = cornersOf(enlarged);
  for (size_t corner = 0; corner < 4; ++corner)
    lineBetweenLabels(scene, small[corner], small[(corner + 1) % 4], Color::Accent, 2);
  bool beside =
      enlarged.x >= part.right() && enlarged.y < part.bottom() + enlarged.x - part.right();
  Color faint = Color(Color::Accent).faded(0.5);
  lineBetweenLabels(scene, small[beside ? 1 : 3], large[0], faint, 1);
  lineBetweenLabels(scene, small[2], large[beside ? 3 : 1], faint, 1);
  scene.outline(enlarged, Color::Accent, 1.5);
}

Size zoomedCell(const CellMap &map, double zoom) {
  // The sides of a stretched cell stop growing one after the other.
  auto side = [&](double length) {
    return std::min(length * zoom, std::max(length, largestZoomedCell));
  };
  return {side(map.unzoomedCell.width), side(map.unzoomedCell.height)};
}

GridWindow confined(GridWindow window, const CellMap &map) {
  double shortest = std::min(map.unzoomedCell.width, map.unzoomedCell.height);
  window.zoom = std::clamp(window.zoom, 1.0, std::max(1.0, largestZoomedCell / shortest));
  Size cell = zoomedCell(map, window.zoom);
  auto confine = [](double first, double last) {
    return std::clamp(first, 0.0, std::max(last, 0.0));
  };
  window.row = confine(window.row, map.rows - map.room.height / cell.height);
  window.column = confine(window.column, map.columns - map.room.width / cell.width);
  return window;
}

Rect PaintedGrid::rectOf(int64_t row, int64_t column, int64_t rows, int64_t columns) const {
  return {map.origin.x + column * map.cell.width, map.origin.y + row * map.cell.height,
          columns * map.cell.width, rows * map.cell.height};
}

void PaintedGrid::mark(int64_t row, int64_t column, int64_t rows, int64_t columns,
                       Color color) const {
  Rect rect = rectOf(row, column, rows, columns).clippedTo(frame);
  if (rect.empty())
    return;
  double pixel = 1 / scene.zoom;
  Size size{std::max(rect.width, 6 * pixel), std::max(rect.height, 6 * pixel)};
  rect = {rect.center().x - size.width / 2, rect.center().y - size.height / 2, size.width,
          size.height};
  // A thick ring would hide what a small cell holds.
  bool small = std::min(size.width, size.height) < 22 * pixel;
  scene.outline(rect, Color::Background, (small ? 2.5 : 4.5) * pixel);
  scene.outline(rect, color, (small ? 1.5 : 2) * pixel);
}

PaintedGrid paintGrid(Scene &scene, const View &view, const Grid &grid) {
  PaintedGrid painted{scene, placeCells(grid, view)};
  painted.frame = painted.rectOf(0, 0, grid.rows, grid.columns).clippedTo(painted.map.room);
  painted.bounds = {grid.room.x, grid.room.y, painted.frame.right() - grid.room.x,
                    painted.frame.bottom() - grid.room.y};
  scene.reserve(painted.bounds);
  if (!grid.title.empty())
    paintTitle(scene, grid, painted.frame);
  if (grid.interactive)
    scene.hit(painted.frame, {grid.part}, painted.map);
  if (Rect seen = painted.frame.clippedTo(scene.visible); !seen.empty())
    GridPainter(grid, painted, seen).paint();
  return painted;
}

double paintLegend(Scene &scene, Point corner, double width, llvm::ArrayRef<LegendEntry> entries) {
  constexpr double pitch = 20, swatch = 11;
  const TextStyle style{Color::Muted, 11.5};
  Point at = corner;
  for (const LegendEntry &entry : entries) {
    std::string label = elided(entry.label, width - swatch - 5, style);
    double length = swatch + 5 + textWidth(label, style);
    if (at.x > corner.x && at.x + length > corner.x + width)
      at = {corner.x, at.y + pitch};
    scene.fill({at.x, at.y + (pitch - swatch) / 2, swatch, swatch}, entry.color, 2);
    scene.text({at.x + swatch + 5, at.y + pitch / 2}, label, style);
    if (entry.hit)
      scene.hit({at.x, at.y, length, pitch}, *entry.hit);
    at.x += length + 14;
  }
  return entries.empty() ? corner.y : at.y + pitch;
}

std::vector<Rect> splitRoom(const Rect &room, size_t count, double aspect, double gap) {
  auto cellFor = [&](size_t across) {
    size_t down = llvm::divideCeil(count, across);
    return Size{(room.width + gap) / across - gap, (room.height + gap) / down - gap};
  };
  auto worth = [&](size_t across) {
    Size cell = cellFor(across);
    return std::min(cell.width / aspect, cell.height - titleHeight);
  };
  size_t across = 1;
  for (size_t candidate = 2; candidate <= count; ++candidate)
    if (worth(candidate) >= worth(across))
      across = candidate;
  std::vector<Rect> cells;
  for (size_t i = 0; i < count; ++i) {
    Size cell = cellFor(across);
    size_t row = i / across, column = i % across;
    cells.push_back({room.x + column * (cell.width + gap), room.y + row * (cell.height + gap),
                     cell.width, cell.height});
  }
  return cells;
}

} // namespace tilescope::viz
