#include "core/base/Error.h"
#include "viz/Font.h"
#include "viz/export/Export.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <numbers>
#include <stb_image_write.h>
#include <stb_truetype.h>

namespace tilescope::viz {
namespace {

using Polygon = std::vector<Point>;

Polygon cornersOf(const Rect &rect, double radius) {
  radius = std::clamp(radius, 0.0, std::min(rect.width, rect.height) / 2);
  Rect inner = rect.grown(-radius);
  Point centers[] = {{inner.right(), inner.bottom()},
                     {inner.x, inner.bottom()},
                     inner.corner(),
                     {inner.right(), inner.y}};
  constexpr int pieces = 6;
  Polygon corners;
  for (auto [quarter, center] : llvm::enumerate(centers))
    for (int piece = 0; piece <= (radius > 0 ? pieces : 0); ++piece) {
      double angle = (quarter + double(piece) / pieces) * std::numbers::pi / 2;
      corners.push_back(center + Point{std::cos(angle), std::sin(angle)} * radius);
    }
  return corners;
}

/// Paints with stb_truetype's rasterizer, which covers any polygon as it covers a glyph.
class Painter {
public:
  Painter(Image &image, Theme theme, double scale) : image(image), theme(theme), scale(scale) {}

  void operator()(const Box &box) {
    if (box.fill && box.radius > 0)
      fillPolygons({cornersOf(box.rect, box.radius)}, box.fill);
    else if (box.fill)
      fillSnapped(box.rect, box.fill);
    if (!box.stroke)
      return;
    double half = box.strokeWidth / 2;
    std::vector<Polygon> ring{cornersOf(box.rect.grown(half), box.radius ? box.radius + half : 0)};
    if (Rect hole = box.rect.grown(-half); !hole.empty())
      std::ranges::reverse(ring.emplace_back(cornersOf(hole, box.radius - half)));
    fillPolygons(ring, box.stroke);
  }

  void operator()(const Path &path) {
    Strokes strokes = flatten(path);
    for (const Polygon &run : strokes.runs)
      for (auto [from, to] : llvm::zip(run, llvm::drop_begin(run))) {
        double length = std::hypot(to.x - from.x, to.y - from.y);
        if (length == 0)
          continue;
        // The pieces overlap a little, which closes their joints.
        Point along = (to - from) * (path.width / 2 / length), side{along.y, -along.x};
        Point start = from - along * 0.4, end = to + along * 0.4;
        fillPolygons({{start + side, end + side, end - side, start - side}}, path.stroke);
      }
    if (!strokes.head.empty())
      fillPolygons({strokes.head}, path.stroke);
  }

  void operator()(const Text &text) {
    const TextStyle &style = text.style;
    const Font &font = Font::of(style.face);
    if (!font.outlines())
      return;
    Point pen =
        toPixels({text.at.x - textWidth(text.text, style) * static_cast<int>(style.align) / 2,
                  text.at.y + Font::baseline * style.size});
    float size = stbtt_ScaleForMappingEmToPixels(font.outlines(), style.size * scale);
    for (char32_t character : characters(text.text)) {
      int width = 0, height = 0, left = 0, top = 0, x = std::floor(pen.x);
      uint8_t *cover = stbtt_GetCodepointBitmapSubpixel(font.outlines(), size, size, pen.x - x, 0,
                                                        character, &width, &height, &left, &top);
      if (cover)
        blend(x + left, std::lround(pen.y) + top, width, height, cover, style.color);
      stbtt_FreeBitmap(cover, nullptr);
      pen.x += font.advance(character) * style.size * scale;
    }
  }

private:
  Point toPixels(Point point) const { return (point + Point{exportMargin, exportMargin}) * scale; }

  /// `cover` holds the share of each pixel that is painted, or is null for all of it.
  void blend(int left, int top, int width, int height, const uint8_t *cover, Color color) {
    Rgba rgba = resolve(color, theme);
    for (int y = std::max(top, 0); y < std::min(top + height, image.height); ++y)
      for (int x = std::max(left, 0); x < std::min(left + width, image.width); ++x) {
        int share =
            cover ? cover[size_t(y - top) * width + x - left] * rgba.alpha / 255 : rgba.alpha;
        uint8_t *pixel = &image.bytes[(size_t(y) * image.width + x) * 3];
        for (uint8_t channel : {rgba.red, rgba.green, rgba.blue}) {
          *pixel += (channel - *pixel) * share / 255;
          ++pixel;
        }
      }
  }

  /// Whole pixels leave no seams between neighbouring cells.
  void fillSnapped(const Rect &rect, Color color) {
    Point low = toPixels(rect.corner()), high = toPixels({rect.right(), rect.bottom()});
    int x = std::lround(low.x), y = std::lround(low.y);
    blend(x, y, std::lround(high.x) - x, std::lround(high.y) - y, nullptr, color);
  }

  void fillPolygons(const std::vector<Polygon> &polygons, Color color) {
    Point low = toPixels(polygons.front().front()), high = low;
    for (Point corner : llvm::map_range(polygons.front(), [&](Point p) { return toPixels(p); })) {
      low = {std::min(low.x, corner.x), std::min(low.y, corner.y)};
      high = {std::max(high.x, corner.x), std::max(high.y, corner.y)};
    }
    low = {std::floor(low.x), std::floor(low.y)};
    int width = int(high.x - low.x) + 1, height = int(high.y - low.y) + 1;
    // A vertex has 16 bits for each coordinate.
    double fineness = std::min(64.0, 32000.0 / std::max(width, height));
    std::vector<stbtt_vertex> vertices;
    for (const Polygon &polygon : polygons)
      for (const Point &corner : polygon) {
        Point at = (toPixels(corner) - low) * fineness;
        vertices.push_back(
            {.x = short(at.x),
             .y = short(at.y),
             .type = uint8_t(&corner == polygon.data() ? STBTT_vmove : STBTT_vline)});
      }
    std::vector<uint8_t> cover(size_t(width) * height);
    stbtt__bitmap bitmap{width, height, width, cover.data()};
    stbtt_Rasterize(&bitmap, 0.35F, vertices.data(), vertices.size(), 1 / fineness, 1 / fineness, 0,
                    0, 0, 0, 0, nullptr);
    blend(low.x, low.y, width, height, cover.data(), color);
  }

  Image &image;
  Theme theme;
  double scale;
};

llvm::Error checkFont(Face face) {
  if (Font::of(face).outlines())
    return llvm::Error::success();
  if (std::string path = fontPath(face); !path.empty())
    return makeError("cannot read the font {0}, which a PNG needs; an SVG needs none", path);
  return makeError("a PNG needs the font {0}, which is not installed (Debian has it in {1}); an "
                   "SVG needs none",
                   fontName(face), face == Face::Mono ? "fonts-jetbrains-mono" : "fonts-inter");
}

} // namespace

Image rasterize(const Scene &scene, Theme theme, double scale) {
  Rect page = Rect{0, 0, scene.extent().width, scene.extent().height}.grown(exportMargin);
  scale = std::min(scale, std::sqrt(64e6 / (page.width * page.height)));
  Image image{int(std::ceil(page.width * scale)), int(std::ceil(page.height * scale))};
  image.bytes.resize(size_t(image.width) * image.height * 3);
  Painter painter(image, theme, scale);
  painter(Box{page.grown(1 / scale), Color::Background});
  for (const Shape &shape : scene.shapes())
    std::visit(painter, shape);
  return image;
}

llvm::Expected<std::string> toPng(const Scene &scene, Theme theme) {
  for (const Shape &shape : scene.shapes())
    if (const auto *text = std::get_if<Text>(&shape))
      if (llvm::Error error = checkFont(text->style.face))
        return error;
  Image image = rasterize(scene, theme);
  std::string png;
  auto append = [](void *to, void *bytes, int count) {
    static_cast<std::string *>(to)->append(static_cast<const char *>(bytes), count);
  };
  stbi_write_png_to_func(append, &png, image.width, image.height, 3, image.bytes.data(), 0);
  return png;
}

} // namespace tilescope::viz
