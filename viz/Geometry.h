#pragma once

#include <algorithm>

namespace tilescope::viz {

/// Lengths are pixels at a zoom of 1, and y grows downwards.
struct Point {
  double x = 0, y = 0;
  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
  bool operator==(const Point &) const = default;
};

struct Size {
  double width = 0, height = 0;
  bool operator==(const Size &) const = default;
};

struct Rect {
  double x = 0, y = 0, width = 0, height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point corner() const { return {x, y}; }
  Point center() const { return {x + width / 2, y + height / 2}; }
  bool empty() const { return width <= 0 || height <= 0; }
  bool contains(Point p) const { return p.x >= x && p.x < right() && p.y >= y && p.y < bottom(); }
  bool touches(const Rect &other) const {
    return x <= other.right() && other.x <= right() && y <= other.bottom() && other.y <= bottom();
  }
  /// Larger by `margin` on every side.
  Rect grown(double margin) const {
    return {x - margin, y - margin, width + 2 * margin, height + 2 * margin};
  }
  /// The part inside `other`, which may be empty.
  Rect clippedTo(const Rect &other) const {
    double left = std::max(x, other.x), top = std::max(y, other.y);
    return {left, top, std::min(right(), other.right()) - left,
            std::min(bottom(), other.bottom()) - top};
  }
  bool operator==(const Rect &) const = default;
};

} // namespace tilescope::viz
