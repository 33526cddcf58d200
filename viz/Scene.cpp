#include "viz/Scene.h"

#include "viz/Font.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope::viz {

double textWidth(llvm::StringRef text, const TextStyle &style) {
  return Font::of(style.face).width(text) * style.size;
}

Rect boundsOf(const Text &text) {
  double width = textWidth(text.text, text.style), height = text.style.size;
  return {text.at.x - width * static_cast<int>(text.style.align) / 2, text.at.y - height / 2, width,
          height};
}

/// The bytes of as many whole characters as fit, and of at least one.
static size_t fittingBytes(llvm::StringRef text, double width, const TextStyle &style) {
  size_t end = 0;
  while (end < text.size()) {
    size_t next = end + 1;
    while (next < text.size() && (text[next] & 0xc0) == 0x80)
      ++next;
    width -= textWidth(text.slice(end, next), style);
    if (width < -1e-6 && end > 0)
      break;
    end = next;
  }
  return end;
}

std::string elided(llvm::StringRef text, double width, const TextStyle &style) {
  if (fittingBytes(text, width, style) == text.size())
    return text.str();
  return text.take_front(fittingBytes(text, width - textWidth("…", style), style)).str() + "…";
}

void Scene::reserve(const Rect &rect) {
  reach = {std::max(reach.width, rect.right()), std::max(reach.height, rect.bottom())};
}

void Scene::add(Box box) {
  reserve(box.rect);
  if (!box.rect.empty() && (box.fill || box.stroke) && sees(box.rect.grown(box.strokeWidth)))
    drawn.emplace_back(box);
}

void Scene::add(Path path) {
  if (path.points.size() < 2)
    return;
  Point low = path.points.front(), high = low;
  for (Point point : path.points) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  Rect bounds{low.x, low.y, high.x - low.x, high.y - low.y};
  reserve(bounds);
  if (sees(bounds.grown(path.width + 4)))
    drawn.emplace_back(std::move(path));
}

void Scene::stripe(const Rect &rect, Color color) {
  double pitch = 9 / zoom;
  Rect seen = rect.clippedTo(visible);
  if (seen.empty())
    return;
  // Along a stripe, x + y is constant.
  for (auto i = int64_t((seen.x + seen.y) / pitch) + 1; i * pitch < seen.right() + seen.bottom();
       ++i) {
    double sum = i * pitch;
    double left = std::max(seen.x, sum - seen.bottom()),
           right = std::min(seen.right(), sum - seen.y);
    line({left, sum - left}, {right, sum - right}, color, 2 / zoom);
  }
}

double Scene::text(Point at, std::string text, const TextStyle &style) {
  double width = textWidth(text, style);
  double left = at.x - width * static_cast<int>(style.align) / 2;
  Rect bounds{left, at.y - 0.65 * style.size, width, 1.3 * style.size};
  reserve(bounds);
  constexpr double smallestReadable = 3.5;
  if (!text.empty() && style.size * zoom >= smallestReadable && sees(bounds))
    drawn.emplace_back(Text{at, std::move(text), style});
  return width;
}

double Scene::paragraph(Point corner, double width, llvm::StringRef words, const TextStyle &style) {
  double pitch = std::round(1.45 * style.size);
  Point at{corner.x + width * static_cast<int>(style.align) / 2, corner.y};
  if (words.empty())
    return at.y;
  for (llvm::StringRef rest : llvm::split(words, '\n'))
    do {
      size_t end = fittingBytes(rest, width, style);
      if (size_t space = rest.rfind(' ', end + 1); end < rest.size() && space && space <= end)
        end = space;
      text({at.x, at.y + pitch / 2}, rest.take_front(end).str(), style);
      rest = rest.drop_front(end).ltrim(' ');
      at.y += pitch;
    } while (!rest.empty());
  return at.y;
}

void Scene::hit(const Rect &rect, Hit hit, std::optional<CellMap> cells) {
  if (cells || sees(rect))
    hitAreas.push_back({rect, std::move(hit), cells});
}

const HitArea *Scene::areaAt(Point point) const {
  for (const HitArea &area : llvm::reverse(hitAreas))
    if (area.rect.contains(point))
      return &area;
  return nullptr;
}

std::optional<Hit> Scene::hitAt(Point point) const {
  const HitArea *area = areaAt(point);
  if (!area)
    return std::nullopt;
  if (!area->cells)
    return area->hit;
  const CellMap &map = *area->cells;
  Point offset = point - map.origin;
  return Hit{area->hit.part,
             {std::clamp<int64_t>(offset.y / map.cell.height, 0, map.rows - 1),
              std::clamp<int64_t>(offset.x / map.cell.width, 0, map.columns - 1)}};
}

std::string Scene::allText() const {
  std::string all;
  for (const Shape &shape : drawn)
    if (const auto *piece = std::get_if<Text>(&shape))
      all += piece->text + "\n";
  return all;
}

static double lengthOf(Point vector) { return std::hypot(vector.x, vector.y); }

static std::vector<Point> straightened(const Path &path) {
  const std::vector<Point> &p = path.points;
  if (!path.curved)
    return p;
  constexpr int pieces = 14;
  std::vector<Point> points{p.front()};
  for (size_t i = 0; i + 3 < p.size(); i += 3)
    for (int piece = 1; piece <= pieces; ++piece) {
      double t = double(piece) / pieces, u = 1 - t;
      points.push_back(p[i] * (u * u * u) + p[i + 1] * (3 * u * u * t) +
                       p[i + 2] * (3 * u * t * t) + p[i + 3] * (t * t * t));
    }
  return points;
}

static std::vector<std::vector<Point>> dashesOf(const std::vector<Point> &points) {
  constexpr double dash = 5, gap = 4;
  std::vector<std::vector<Point>> runs{{points.front()}};
  double left = dash;
  bool drawing = true;
  for (auto [start, to] : llvm::zip(points, llvm::drop_begin(points))) {
    Point from = start;
    while (lengthOf(to - from) > left) {
      from = from + (to - from) * (left / lengthOf(to - from));
      if (!drawing)
        runs.emplace_back();
      runs.back().push_back(from);
      drawing = !drawing;
      left = drawing ? dash : gap;
    }
    left -= lengthOf(to - from);
    if (drawing)
      runs.back().push_back(to);
  }
  return runs;
}

Strokes flatten(const Path &path) {
  Strokes strokes;
  std::vector<Point> points = straightened(path);
  if (path.arrow) {
    double length = 5 + 2 * path.width;
    Point tip = points.back();
    while (points.size() > 1 && lengthOf(tip - points.back()) < length)
      points.pop_back();
    if (double distance = lengthOf(tip - points.back()); distance > 0) {
      Point back = (points.back() - tip) * (length / distance), side{back.y * 0.42, -back.x * 0.42};
      strokes.head = {tip, tip + back + side, tip + back - side};
      points.push_back(tip + back * 0.9);
    }
  }
  strokes.runs = path.dashed ? dashesOf(points) : std::vector<std::vector<Point>>{points};
  return strokes;
}

} // namespace tilescope::viz
