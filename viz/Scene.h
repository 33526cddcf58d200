#pragma once

#include "viz/Color.h"
#include "viz/Geometry.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilescope::viz {

struct Box {
  Rect rect;
  Color fill, stroke;
  double strokeWidth = 1;
  double radius = 0;
};

struct Path {
  std::vector<Point> points;
  Color stroke = Color::Muted;
  double width = 1;
  /// The points are a start, then two control points and an end for each cubic curve.
  bool curved = false;
  bool dashed = false;
  /// With a head whose tip is the last point.
  bool arrow = false;
};

enum class Face : uint8_t { Sans, Bold, Mono };
enum class Align : uint8_t { Left, Center, Right };

struct TextStyle {
  Color color = Color::Text;
  /// The size of an em. Titles have 14, body text 13, and labels 11.
  double size = 13;
  Face face = Face::Sans;
  Align align = Align::Left;
};

/// One line. `at` is half way up it, and at the end or middle that its alignment names.
struct Text {
  Point at;
  std::string text;
  TextStyle style;
};

using Shape = std::variant<Box, Path, Text>;

/// Something under the pointer. Its meaning is up to the picture; a grid's cell has the grid's
/// part and the index {row, column}.
struct Hit {
  int part = 0;
  std::vector<int64_t> index;
  bool operator==(const Hit &) const = default;
};

/// Where the cells of a grid lie.
struct CellMap {
  int64_t rows = 1, columns = 1;
  /// The corner of cell (0, 0), which zooming moves out of sight.
  Point origin;
  Size cell;
  /// The space that the cells may fill, and the size of one at a zoom of 1.
  Rect room;
  Size unzoomedCell;
};

struct HitArea {
  Rect rect;
  Hit hit;
  std::optional<CellMap> cells;
};

double textWidth(llvm::StringRef text, const TextStyle &style = {});
/// The room that its letters take.
Rect boundsOf(const Text &text);
/// `text`, cut short with an ellipsis where it is wider than `width`.
std::string elided(llvm::StringRef text, double width, const TextStyle &style = {});

/// What a picture draws, back to front. The window and each kind of file paint this.
class Scene {
public:
  static constexpr Rect everything{-1e15, -1e15, 2e15, 2e15};

  explicit Scene(Size room = {960, 600}, Rect visible = everything, double zoom = 1)
      : room(room), visible(visible), zoom(zoom) {}

  /// The space on offer, from (0, 0). A picture fits its width where it can, and may be taller.
  Size room;
  /// Shapes outside this are dropped. A picture of many shapes asks `sees` before it makes them.
  Rect visible;
  /// How far the user has zoomed, to choose a level of detail by.
  double zoom;
  /// What to bring into sight first, where the picture is too large to show whole.
  std::optional<Point> centerOfInterest;

  bool sees(const Rect &rect) const { return visible.touches(rect); }

  void add(Box box);
  void add(Path path);
  void fill(const Rect &rect, Color color, double radius = 0) {
    add(Box{rect, color, {}, 0, radius});
  }
  void outline(const Rect &rect, Color color, double width = 1, double radius = 0) {
    add(Box{rect, {}, color, width, radius});
  }
  void line(Point from, Point to, Color color = Color::Border, double width = 1) {
    add(Path{{from, to}, color, width});
  }
  void arrow(Point from, Point to, Color color = Color::Muted, double width = 1.5) {
    add(Path{.points = {from, to}, .stroke = color, .width = width, .arrow = true});
  }
  /// Slanted stripes over `rect`, which say that something is shared.
  void stripe(const Rect &rect, Color color);
  /// Returns the text's width.
  double text(Point at, std::string text, const TextStyle &style = {});
  /// Text from `corner` down, broken at spaces and newlines to fit `width`. Returns the y below it.
  double paragraph(Point corner, double width, llvm::StringRef text, const TextStyle &style = {});

  /// Makes `rect` answer to the pointer. Later areas lie over earlier ones.
  void hit(const Rect &rect, Hit hit, std::optional<CellMap> cells = {});
  /// Counts `rect` as part of the picture although nothing was drawn there.
  void reserve(const Rect &rect);

  const std::vector<Shape> &shapes() const { return drawn; }
  const std::vector<HitArea> &areas() const { return hitAreas; }
  /// From (0, 0) to the far corner of all that was added, visible or not.
  Size extent() const { return reach; }
  const HitArea *areaAt(Point point) const;
  std::optional<Hit> hitAt(Point point) const;
  /// All its text, a line for each piece.
  std::string allText() const;

private:
  std::vector<Shape> drawn;
  std::vector<HitArea> hitAreas;
  Size reach;
};

/// A path as painters need it: straight runs, with curves flattened and dashes cut, and the
/// corners of its arrow head, if any.
struct Strokes {
  std::vector<std::vector<Point>> runs;
  std::vector<Point> head;
};
Strokes flatten(const Path &path);

} // namespace tilescope::viz
