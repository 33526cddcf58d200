#include "core/base/Error.h"
#include "viz/Font.h"
#include "viz/export/Export.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace tilescope::viz {

std::string printable(llvm::StringRef text) {
  std::string valid = llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::ranges::replace_if(
      valid, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  return valid;
}

std::string escapeMarkup(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(printable(text), stream);
  return escaped;
}

namespace {

class SvgWriter {
public:
  /// Without a theme, each colour is written for both.
  SvgWriter(llvm::raw_ostream &out, std::optional<Theme> theme) : out(out), theme(theme) {}

  void operator()(const Box &box) {
    out << "<rect";
    number("x", box.rect.x);
    number("y", box.rect.y);
    number("width", box.rect.width);
    number("height", box.rect.height);
    if (box.radius > 0)
      number("rx", box.radius);
    else if (!box.stroke)
      out << R"( class="c")";
    paint("fill", box.fill);
    stroke(box.stroke, box.strokeWidth);
    out << "/>\n";
  }

  void operator()(const Path &path) {
    Strokes strokes = flatten(path);
    out << R"(<path d=")";
    for (const std::vector<Point> &run : strokes.runs)
      points(run);
    out << R"(" fill="none")";
    stroke(path.stroke, path.width);
    out << "/>\n";
    if (strokes.head.empty())
      return;
    out << R"(<path d=")";
    points(strokes.head);
    out << "Z\"";
    paint("fill", path.stroke);
    out << "/>\n";
  }

  void operator()(const Text &text) {
    const TextStyle &style = text.style;
    out << "<text";
    number("x", text.at.x);
    number("y", text.at.y + Font::baseline * style.size);
    number("font-size", style.size);
    if (style.face == Face::Mono)
      out << R"( font-family="JetBrains Mono,DejaVu Sans Mono,monospace")";
    if (style.face == Face::Bold)
      out << R"( font-weight="600")";
    if (style.align != Align::Left)
      out << (style.align == Align::Center ? R"( text-anchor="middle")" : R"( text-anchor="end")");
    paint("fill", style.color);
    out << '>' << escapeMarkup(text.text) << "</text>\n";
  }

private:
  static auto rounded(double value) { return llvm::format("%.8g", std::round(value * 100) / 100); }
  static auto hex(Rgba rgba) {
    return llvm::format("#%02x%02x%02x", rgba.red, rgba.green, rgba.blue);
  }
  void number(llvm::StringRef name, double value) {
    out << ' ' << name << "=\"" << rounded(value) << '"';
  }
  void points(const std::vector<Point> &run) {
    for (const Point &point : run)
      out << (&point == run.data() ? 'M' : 'L') << rounded(point.x) << ' ' << rounded(point.y);
  }
  void paint(const std::string &name, Color color) {
    Rgba rgba = resolve(color, theme.value_or(Theme::Light));
    out << ' ' << name << "=\"";
    if (!color) {
      out << "none\"";
      return;
    }
    if (Rgba dark = resolve(color, Theme::Dark); !theme && dark != rgba)
      out << "light-dark(" << hex(rgba) << ',' << hex(dark) << ")\"";
    else
      out << hex(rgba) << '"';
    if (rgba.alpha < 255)
      number(name + "-opacity", rgba.alpha / 255.0);
  }
  void stroke(Color color, double width) {
    if (!color)
      return;
    paint("stroke", color);
    number("stroke-width", width);
  }

  llvm::raw_ostream &out;
  std::optional<Theme> theme;
};

} // namespace

std::string toSvg(const Scene &scene, Theme theme, double scale) {
  Size size{std::ceil(scene.extent().width), std::ceil(scene.extent().height)};
  Rect page = Rect{0, 0, size.width, size.height}.grown(exportMargin);
  std::string svg;
  llvm::raw_string_ostream out(svg);
  // Without crisp edges, seams would show between neighbouring cells.
  out << llvm::formatv(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{3:F0}" height="{4:F0}" )"
                       R"(viewBox="{0:F0} {0:F0} {1:F0} {2:F0}" xml:space="preserve" )"
                       R"(font-family="Inter,Helvetica,Arial,sans-serif">)",
                       page.x, page.width, page.height, page.width * scale, page.height * scale)
      << "\n<style>rect.c{shape-rendering:crispEdges}text{font-variant-ligatures:none}</style>\n";
  SvgWriter writer(out, theme);
  writer(Box{page, Color::Background});
  for (const Shape &shape : scene.shapes())
    std::visit(writer, shape);
  out << "</svg>\n";
  return svg;
}

std::string toAdaptiveSvg(const Shape &shape) {
  std::string svg;
  llvm::raw_string_ostream out(svg);
  std::visit(SvgWriter(out, std::nullopt), shape);
  return svg;
}

llvm::Expected<std::string> exportAs(llvm::StringRef path, const Scene &scene, Theme theme,
                                     double scale) {
  if (path.ends_with_insensitive(".svg") || path == "-")
    return toSvg(scene, theme, scale);
  if (path.ends_with_insensitive(".png"))
    return toPng(scene, theme, scale);
  if (path.ends_with_insensitive(".pdf"))
    return toPdf(scene, theme, scale);
  return makeError("cannot tell the format of '{0}': a picture ends in .svg, .png or .pdf", path);
}

} // namespace tilescope::viz
