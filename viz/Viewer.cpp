#include "viz/Viewer.h"

#include "viz/Grid.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <utility>

namespace tilescope::viz {

constexpr double margin = 8, smallestZoom = 0.02, largestZoom = 6;

Viewer::Viewer(std::unique_ptr<Picture> picture)
    : shown(std::move(picture)), state(shown->initialView()) {}

Size Viewer::room() const {
  return {std::max((size.width - 2 * margin) / magnification(), 320.0),
          std::max((size.height - 2 * margin) / magnification(), 280.0)};
}

static bool hasGrids(const Scene &scene) {
  return llvm::any_of(scene.areas(), [](const HitArea &area) { return area.cells.has_value(); });
}

void Viewer::chooseGrowth() {
  constexpr Size least{580, 320};
  for (double tried : {1.6, 1.4, 1.2}) {
    growth = tried;
    if (room().width < least.width || room().height < least.height)
      continue;
    Scene measured(room(), {-1e9, -1e9, 0, 0});
    shown->draw(measured, state);
    if (hasGrids(measured) || measured.centerOfInterest)
      break;
    if (measured.extent().width <= room().width + 1 && measured.extent().height <= room().height)
      return;
  }
  growth = 1;
}

void Viewer::fitCamera() {
  chooseGrowth();
  Scene measured(room(), {-1e9, -1e9, 0, 0});
  shown->draw(measured, state);
  Size extent = measured.extent(), space{size.width - 2 * margin, size.height - 2 * margin};
  double across = space.width / extent.width, down = space.height / extent.height;
  // A list that has to be scrolled anyway gains nothing from smaller text.
  bool scrolls = down < smallestFit && !measured.centerOfInterest;
  // A graph is worth seeing whole for as long as its titles can be read.
  constexpr double smallestWholeGraph = 0.45, largestGraph = 1.4;
  bool whole = measured.centerOfInterest && std::min(across, down) >= smallestWholeGraph;
  zoom = std::clamp(scrolls ? across : std::min(across, down), whole ? smallestZoom : smallestFit,
                    magnification() * (whole ? largestGraph : 1));
  auto place = [&](double length, double available, double interest) {
    return margin + std::clamp(available / 2 - interest * zoom,
                               std::min(available - length * zoom, 0.0), 0.0);
  };
  Point interest = measured.centerOfInterest.value_or(Point());
  offset = {place(extent.width, space.width, interest.x),
            place(extent.height, space.height, interest.y)};
  if (measured.centerOfInterest)
    offset.x += std::max(space.width - extent.width * zoom, 0.0) / 2;
}

const Scene &Viewer::frame(Size window) {
  bool resized = std::exchange(size, window) != window;
  if (!cameraMoved && (resized || !fitted))
    fitCamera();
  fitted = true;
  if (std::exchange(stale, false) || resized) {
    Point corner = toScene({0, 0});
    // A picture that had to shrink keeps the detail that its pixels allow.
    double detail = zoom / std::clamp(zoom, 1.0, magnification());
    scene = Scene(room(), {corner.x, corner.y, size.width / zoom, size.height / zoom}, detail);
    shown->draw(scene, state);
  }
  return scene;
}

std::optional<Point> Viewer::freeCorner(Size box, Point point) const {
  std::vector<Rect> taken;
  for (const HitArea &area : scene.areas())
    if (area.cells || area.rect.contains(toScene(point)))
      taken.push_back(area.rect);
  for (const Shape &shape : scene.shapes())
    if (const auto *text = std::get_if<Text>(&shape))
      taken.push_back(boundsOf(*text));

  constexpr int pitch = 16;
  auto distance = [&](Point corner) {
    return std::hypot(corner.x + box.width / 2 - point.x, corner.y + box.height / 2 - point.y);
  };
  std::optional<Point> best;
  for (int y = 0; y + box.height <= size.height; y += pitch)
    for (int x = 0; x + box.width <= size.width; x += pitch) {
      Point corner{double(x), double(y)}, at = toScene(corner);
      Rect covered = Rect{at.x, at.y, box.width / zoom, box.height / zoom}.grown(3);
      if ((!best || distance(corner) < distance(*best)) &&
          llvm::none_of(taken, [&](const Rect &rect) { return rect.touches(covered); }))
        best = corner;
    }
  return best;
}

const CellMap *Viewer::gridOf(int part) const {
  for (const HitArea &area : scene.areas())
    if (area.cells && area.hit.part == part)
      return &*area.cells;
  return nullptr;
}

static double deepestZoom(const CellMap &map) { return confined({1e30}, map).zoom; }

/// How far a grid is zoomed, from 0 for all of it to 1 for single cells. Grids of different shapes
/// that zoom together reach both ends together.
static double depthOf(double zoom, const CellMap &map) {
  return deepestZoom(map) > 1 ? std::log(confined({zoom}, map).zoom) / std::log(deepestZoom(map))
                              : 0;
}

/// Zooms the grid of `cell` to a depth, and puts the cell at a share of the grid's room.
void Viewer::placeCell(const Hit &cell, double depth, Point share) {
  const CellMap *map = gridOf(cell.part);
  if (!map || cell.index.size() != 2)
    return;
  double gridZoom = std::pow(deepestZoom(*map), depth);
  Size side = zoomedCell(*map, gridZoom);
  double topRow = cell.index[0] + 0.5 - share.y * map->room.height / side.height;
  double leftColumn = cell.index[1] + 0.5 - share.x * map->room.width / side.width;
  state.windows[cell.part] = confined({gridZoom, topRow, leftColumn}, *map);
  stale = true;
}

void Viewer::reveal(const Hit &cell) {
  const CellMap *map = gridOf(cell.part);
  auto window = state.windows.find(cell.part);
  if (!map || window == state.windows.end() || cell.index.size() != 2)
    return;
  Point center{(cell.index[1] + 0.5) * map->cell.width, (cell.index[0] + 0.5) * map->cell.height};
  if (!map->room.contains(map->origin + center))
    placeCell(cell, depthOf(window->second.zoom, *map), {0.5, 0.5});
}

void Viewer::hover(std::optional<Point> point) {
  light(point ? scene.hitAt(toScene(*point)) : std::nullopt);
}

/// The first line of a hint says what a cell holds, such as `A[3, 5]`. The cell that says the same
/// here is often one of those that the other picture links to the hovered one.
std::optional<Hit> Viewer::counterpartOf(const Viewer &other) const {
  if (!other.state.hovered)
    return std::nullopt;
  const Hint &hint = other.hoverHint;
  auto subjectOf = [](llvm::StringRef text) { return text.split('\n').first.str(); };
  auto holdsTheSame = [&](const Hit &cell) {
    const CellMap *map = gridOf(cell.part);
    return map && cell.index.size() == 2 && cell.index[0] >= 0 && cell.index[0] < map->rows &&
           cell.index[1] >= 0 && cell.index[1] < map->columns &&
           subjectOf(shown->explain(cell, state).text) == subjectOf(hint.text);
  };
  if (holdsTheSame(*other.state.hovered))
    return other.state.hovered;
  if (auto found = llvm::find_if(hint.counterparts, holdsTheSame); found != hint.counterparts.end())
    return *found;
  return hint.element.empty() ? std::nullopt : shown->hitOf(hint.element, state);
}

void Viewer::echo(const Viewer &other) {
  light(counterpartOf(other));
  if (state.hovered)
    reveal(*state.hovered);
}

void Viewer::light(const std::optional<Hit> &hit) {
  if (hit == state.hovered)
    return;
  state.hovered = hit;
  hoverHint = hit ? shown->explain(*hit, state) : Hint();
  for (const Hit &cell : hoverHint.counterparts)
    if (cell.part != hit->part)
      reveal(cell);
  stale = true;
}

Hint Viewer::click(Point point) {
  std::optional<Hit> hit = scene.hitAt(toScene(point));
  stale = true;
  if (!hit) {
    state.pinned.reset();
    return {};
  }
  Hint meaning = shown->explain(*hit, state);
  auto settings = state.settings;
  shown->click(*hit, state);
  if (settings != state.settings) {
    hover(std::nullopt);
    state.windows.clear();
    cameraMoved = fitted = false;
  }
  return meaning;
}

void Viewer::pin(std::optional<Hit> hit) {
  state.pinned = std::move(hit);
  stale = true;
}

void Viewer::set(const std::string &control, int64_t value) {
  // A hit names a cell, which holds another element or is gone once the picture changes.
  Indices element = state.pinned ? shown->explain(*state.pinned, state).element : Indices();
  bool wasCell = state.pinned && gridOf(state.pinned->part);
  hover(std::nullopt);
  state.settings[control] = value;
  if (wasCell)
    state.pinned = element.empty() ? std::nullopt : shown->hitOf(element, state);
  fitted = false;
  stale = true;
}

void Viewer::follow(const HitArea &grid, Point point) {
  const Rect &room = grid.cells->room;
  Point share{(point.x - room.x) / room.width, (point.y - room.y) / room.height};
  if (std::optional<Hit> hit = scene.hitAt(point))
    for (const Hit &cell : shown->explain(*hit, state).counterparts)
      if (cell.part != grid.hit.part)
        placeCell(cell, depthOf(state.windows[grid.hit.part].zoom, *grid.cells), share);
}

void Viewer::zoomBy(double factor, Point point, bool whole) {
  Point at = toScene(point);
  stale = true;
  const HitArea *area = scene.areaAt(at);
  if (whole || !area || !area->cells) {
    zoom = std::clamp(zoom * factor, smallestZoom, largestZoom);
    offset = point - at * zoom;
    cameraMoved = true;
    return;
  }
  const CellMap &map = *area->cells;
  GridWindow &window = state.windows[area->hit.part];
  window.zoom = confined({window.zoom * factor}, map).zoom;
  Size side = zoomedCell(map, window.zoom);
  window.row = (at.y - map.origin.y) / map.cell.height - (at.y - map.room.y) / side.height;
  window.column = (at.x - map.origin.x) / map.cell.width - (at.x - map.room.x) / side.width;
  window = confined(window, map);
  if (window.zoom > 1)
    follow(*area, at);
  else
    state.windows.clear();
}

bool Viewer::scroll(double pixels) {
  double height = scene.extent().height;
  if (height * zoom <= size.height || scene.centerOfInterest || hasGrids(scene))
    return false;
  offset.y =
      std::clamp(offset.y + pixels, std::min(size.height - margin - height * zoom, margin), margin);
  cameraMoved = stale = true;
  return true;
}

void Viewer::drag(Point start, Point movement) {
  stale = true;
  const HitArea *area = scene.areaAt(toScene(start));
  auto window = area && area->cells ? state.windows.find(area->hit.part) : state.windows.end();
  if (window == state.windows.end()) {
    offset = offset + movement;
    cameraMoved = true;
    return;
  }
  const CellMap &map = *area->cells;
  window->second.row -= movement.y / zoom / map.cell.height;
  window->second.column -= movement.x / zoom / map.cell.width;
  window->second = confined(window->second, map);
  follow(*area, area->rect.center());
}

std::optional<Hit> Viewer::cursor() const {
  if (state.pinned && gridOf(state.pinned->part))
    return state.pinned;
  for (const HitArea &area : scene.areas())
    if (area.cells)
      return scene.hitAt(area.rect.center());
  return std::nullopt;
}

void Viewer::zoomBy(double factor) {
  std::optional<Hit> cell = cursor();
  if (!cell || !gridOf(cell->part))
    return zoomBy(factor, {size.width / 2, size.height / 2});
  double depth = depthOf(state.windows[cell->part].zoom * factor, *gridOf(cell->part));
  for (const Hit &each : shown->explain(*cell, state).counterparts)
    placeCell(each, depth, {0.5, 0.5});
  placeCell(*cell, depth, {0.5, 0.5});
  if (depth == 0)
    state.windows.clear();
}

void Viewer::move(int rows, int columns) {
  constexpr double stride = 80;
  std::optional<Hit> cell = cursor();
  const CellMap *map = cell ? gridOf(cell->part) : nullptr;
  if (!map)
    return drag({}, {-stride * columns, -stride * rows});
  cell->index = {std::clamp<int64_t>(cell->index[0] + rows, 0, map->rows - 1),
                 std::clamp<int64_t>(cell->index[1] + columns, 0, map->columns - 1)};
  hover(std::nullopt);
  pin(cell);
  reveal(*cell);
  for (const Hit &each : shown->explain(*cell, state).counterparts)
    reveal(each);
}

void Viewer::fit() {
  smallestFit = smallestZoom;
  state.windows.clear();
  cameraMoved = fitted = false;
  stale = true;
}

} // namespace tilescope::viz
