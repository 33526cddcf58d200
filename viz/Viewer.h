#pragma once

#include "viz/Picture.h"

namespace tilescope::viz {

/// A picture in a window: what the pointer does to it, apart from any toolkit. Points are in the
/// window's pixels. A copy shares the picture, and has a view of its own.
class Viewer {
public:
  explicit Viewer(std::unique_ptr<Picture> picture);

  Picture &picture() const { return *shown; }
  const View &view() const { return state; }

  /// What a window of this size shows. It is drawn again only after a change.
  const Scene &frame(Size window);
  Point toWindow(Point inScene) const { return inScene * zoom + offset; }
  /// The window's pixels for each unit of the scene.
  double scale() const { return zoom; }
  /// The corner of a box of that size which covers no label and no grid, as near to `point` as may
  /// be. Absent where the picture leaves no such room.
  std::optional<Point> freeCorner(Size box, Point point) const;

  /// Absent once the pointer has left.
  void hover(std::optional<Point> point);
  /// Lights what stands here for that which is hovered in `other`, if anything does.
  void echo(const Viewer &other);
  /// The meaning of what is hovered.
  const Hint &hint() const { return hoverHint; }
  /// Returns the meaning of what was clicked.
  Hint click(Point point);
  void pin(std::optional<Hit> hit);
  void set(const std::string &control, int64_t value);

  /// Zooms the grid under `point`, together with the grids that show the same elements. Elsewhere,
  /// or with `whole`, it zooms the picture.
  void zoomBy(double factor, Point point, bool whole = false);
  /// Moves a list, which is a picture that is too tall and neither grids nor a graph. Returns false
  /// for any other.
  bool scroll(double pixels);
  /// Pans the zoomed grid on which a drag began at `start`, or else the picture.
  void drag(Point start, Point movement);
  /// For the keyboard: zooms about the pinned cell, or else the middle.
  void zoomBy(double factor);
  /// For the keyboard: moves the pin by so many cells or, without a grid, pans.
  void move(int rows, int columns);
  /// Undoes all zooming and panning, and shows the whole picture, however small that makes it.
  void fit();

private:
  Point toScene(Point point) const { return (point - offset) * (1 / zoom); }
  const CellMap *gridOf(int part) const;
  void light(const std::optional<Hit> &hit);
  std::optional<Hit> counterpartOf(const Viewer &other) const;
  /// The pinned cell, else the middle one in sight of the first grid.
  std::optional<Hit> cursor() const;
  double magnification() const { return growth * magnificationIn(size); }
  void chooseGrowth();
  Size room() const;
  void fitCamera();
  void placeCell(const Hit &cell, double depth, Point share);
  void follow(const HitArea &grid, Point point);
  void reveal(const Hit &cell);

  std::shared_ptr<Picture> shown;
  View state;
  Scene scene;
  Hint hoverHint;
  Size size;
  Point offset;
  double zoom = 1;
  /// How much further a chart or a list is magnified, to use a room that it would leave empty.
  double growth = 1;
  /// At first, part of a large picture at a readable size tells more than all of it.
  double smallestFit = 0.8;
  bool cameraMoved = false, fitted = false, stale = true;
};

} // namespace tilescope::viz
