// PNG and PDF, which Cairo paints.
#include "core/base/Error.h"
#include "viz/Font.h"
#include "viz/export/Export.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <cmath>
#include <numbers>

namespace tilescope::viz {
namespace {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

/// Null where the font is missing. Cairo's caches hold on to a face, so it lasts for good.
cairo_font_face_t *cairoFace(Face face) {
  auto load = [](Face each) -> cairo_font_face_t * {
    llvm::StringRef bytes = Font::of(each).bytes();
    FT_Library library = nullptr;
    FT_Face loaded = nullptr;
    if (FT_Init_FreeType(&library) ||
        FT_New_Memory_Face(library, bytes.bytes_begin(), bytes.size(), 0, &loaded))
      return nullptr;
    return cairo_ft_font_face_create_for_ft_face(loaded, FT_LOAD_NO_HINTING);
  };
  static const std::array faces{load(Face::Sans), load(Face::Bold), load(Face::Mono)};
  return faces[static_cast<int>(face)];
}

class Painter {
public:
  /// With `snaps`, plain boxes cover whole pixels, which leaves no seams between cells.
  Painter(cairo_surface_t *surface, Theme theme, double scale, bool snaps)
      : context(cairo_create(surface)), theme(theme), snaps(snaps) {
    cairo_scale(context, scale, scale);
    cairo_translate(context, exportMargin, exportMargin);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(context, options);
    cairo_font_options_destroy(options);
  }
  Painter(const Painter &) = delete;
  ~Painter() { cairo_destroy(context); }

  llvm::Error paint(const Scene &scene) {
    use(Color::Background);
    cairo_paint(context);
    for (const Shape &shape : scene.shapes())
      std::visit(*this, shape);
    return errorFrom(cairo_status(context));
  }

  static llvm::Error errorFrom(cairo_status_t status) {
    if (status == CAIRO_STATUS_SUCCESS)
      return llvm::Error::success();
    return makeError("cannot paint the picture: {0}", cairo_status_to_string(status));
  }

  void operator()(const Box &box) {
    if (box.fill) {
      cairo_set_antialias(context, snaps && box.radius == 0 ? CAIRO_ANTIALIAS_NONE
                                                            : CAIRO_ANTIALIAS_DEFAULT);
      trace(box);
      use(box.fill);
      cairo_fill(context);
      cairo_set_antialias(context, CAIRO_ANTIALIAS_DEFAULT);
    }
    if (box.stroke) {
      trace(box);
      stroke(box.stroke, box.strokeWidth);
    }
  }

  void operator()(const Path &path) {
    Strokes strokes = flatten(path);
    for (const std::vector<Point> &run : strokes.runs)
      trace(run);
    stroke(path.stroke, path.width);
    trace(strokes.head);
    cairo_fill(context);
  }

  void operator()(const Text &text) {
    cairo_set_font_face(context, cairoFace(text.style.face));
    cairo_set_font_size(context, text.style.size);
    cairo_move_to(context, boundsOf(text).x, text.at.y + Font::baseline * text.style.size);
    use(text.style.color);
    cairo_show_text(context, printable(text.text).c_str());
    cairo_new_path(context);
  }

private:
  void use(Color color) {
    Rgba rgba = resolve(color, theme);
    cairo_set_source_rgba(context, rgba.red / 255.0, rgba.green / 255.0, rgba.blue / 255.0,
                          rgba.alpha / 255.0);
  }
  void stroke(Color color, double width) {
    use(color);
    cairo_set_line_width(context, width);
    cairo_stroke(context);
  }
  void trace(const std::vector<Point> &points) {
    cairo_new_sub_path(context);
    for (Point point : points)
      cairo_line_to(context, point.x, point.y);
  }
  void trace(const Box &box) {
    const Rect &rect = box.rect;
    if (box.radius == 0)
      return cairo_rectangle(context, rect.x, rect.y, rect.width, rect.height);
    double radius = std::min({box.radius, rect.width / 2, rect.height / 2}), angle = 0;
    Rect inner = rect.grown(-radius);
    for (Point center : {Point{inner.right(), inner.bottom()}, Point{inner.x, inner.bottom()},
                         inner.corner(), Point{inner.right(), inner.y}}) {
      cairo_arc(context, center.x, center.y, radius, angle, angle + std::numbers::pi / 2);
      angle += std::numbers::pi / 2;
    }
    cairo_close_path(context);
  }

  cairo_t *context;
  Theme theme;
  bool snaps;
};

llvm::Error checkFonts(const Scene &scene, llvm::StringRef format) {
  for (const Shape &shape : scene.shapes()) {
    const auto *text = std::get_if<Text>(&shape);
    if (!text || cairoFace(text->style.face))
      continue;
    Face face = text->style.face;
    if (std::string path = fontPath(face); !path.empty())
      return makeError("cannot read the font {0}, which a {1} needs; an SVG needs none", path,
                       format);
    return makeError("a {0} needs the font {1}, which is not installed (Debian has it in {2}); an "
                     "SVG needs none",
                     format, fontName(face),
                     face == Face::Mono ? "fonts-jetbrains-mono" : "fonts-inter");
  }
  return llvm::Error::success();
}

cairo_status_t append(void *to, const unsigned char *bytes, unsigned count) {
  static_cast<std::string *>(to)->append(bytes, bytes + count);
  return CAIRO_STATUS_SUCCESS;
}

Size pageOf(const Scene &scene) {
  return {scene.extent().width + 2 * exportMargin, scene.extent().height + 2 * exportMargin};
}

} // namespace

llvm::Expected<std::string> toPng(const Scene &scene, Theme theme, double scale) {
  if (llvm::Error error = checkFonts(scene, "PNG"))
    return error;
  constexpr double mostPixels = 64e6, longestSide = 32000;
  Size page = pageOf(scene);
  scale = std::min({2 * scale, std::sqrt(mostPixels / (page.width * page.height)),
                    longestSide / std::max(page.width, page.height)});
  Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, std::ceil(page.width * scale),
                                             std::ceil(page.height * scale)),
                  cairo_surface_destroy);
  if (llvm::Error error = Painter(surface.get(), theme, scale, true).paint(scene))
    return error;
  std::string png;
  if (llvm::Error error =
          Painter::errorFrom(cairo_surface_write_to_png_stream(surface.get(), append, &png)))
    return error;
  return png;
}

llvm::Expected<std::string> toPdf(const Scene &scene, Theme theme, double scale) {
  if (llvm::Error error = checkFonts(scene, "PDF"))
    return error;
  std::string pdf;
  Size page = pageOf(scene);
  Surface surface(
      cairo_pdf_surface_create_for_stream(append, &pdf, page.width * scale, page.height * scale),
      cairo_surface_destroy);
  if (llvm::Error error = Painter(surface.get(), theme, scale, false).paint(scene))
    return error;
  cairo_surface_finish(surface.get());
  if (llvm::Error error = Painter::errorFrom(cairo_surface_status(surface.get())))
    return error;
  return pdf;
}

} // namespace tilescope::viz
