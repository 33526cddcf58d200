#include "app/gui/pictures/ScenePainter.h"

#include "app/gui/widgets/Widgets.h"

#include <cmath>

namespace tilescope::gui {
namespace {

class Painter {
public:
  Painter(viz::Point origin, double scale) : origin(origin), scale(scale) {}

  void operator()(const viz::Box &box) const {
    ImVec2 min = snapped(box.rect.corner()), max = snapped({box.rect.right(), box.rect.bottom()});
    auto radius = float(box.radius * scale);
    if (box.fill)
      list.AddRectFilled(min, max, colorOf(box.fill), radius);
    if (box.stroke)
      list.AddRect(min, max, colorOf(box.stroke), radius, 0, widthOf(box.strokeWidth));
  }

  void operator()(const viz::Path &path) const {
    viz::Strokes strokes = flatten(path);
    for (const std::vector<viz::Point> &run : strokes.runs) {
      for (viz::Point point : run)
        list.PathLineToMergeDuplicate(onScreen(point));
      list.PathStroke(colorOf(path.stroke), 0, widthOf(path.width));
    }
    for (viz::Point corner : strokes.head)
      list.PathLineTo(onScreen(corner));
    list.PathFillConvex(colorOf(path.stroke));
  }

  void operator()(const viz::Text &text) const {
    const viz::TextStyle &style = text.style;
    Font face = nearestFont(text);
    // ImGui sizes a font by its line and the scene by its em, so the two are matched by width.
    constexpr const char *sample = "0123456789";
    auto size =
        float(fontSize(face) * viz::textWidth(sample, style) * scale / textWidth(sample, face));
    if (std::abs(size - fontSize(face)) < 0.04 * size)
      size = fontSize(face);
    const char *begin = text.text.data(), *end = begin + text.text.size();
    float width = font(face)->CalcTextSizeA(size, FLT_MAX, 0, begin, end).x;
    ImVec2 at = onScreen(text.at) - ImVec2(width * static_cast<float>(style.align) / 2, size / 2);
    list.AddText(font(face), size, {std::round(at.x), std::round(at.y)}, colorOf(style.color),
                 begin, end);
  }

private:
  /// The window's font that has to be scaled least.
  Font nearestFont(const viz::Text &text) const {
    double em = text.style.size * scale / px(1);
    if (text.style.face == viz::Face::Mono)
      return em > 14.5 ? Font::LargeCode : Font::Code;
    if (text.style.face == viz::Face::Sans)
      return em > 15 ? Font::LargeText : em < 12.3 ? Font::Small : Font::Text;
    return em > 17 ? Font::LargeStrong : em > 14.5 ? Font::Heading : Font::Strong;
  }
  ImVec2 onScreen(viz::Point point) const {
    return {float(origin.x + point.x * scale), float(origin.y + point.y * scale)};
  }
  ImVec2 snapped(viz::Point point) const {
    return {std::round(onScreen(point).x), std::round(onScreen(point).y)};
  }
  float widthOf(double width) const { return std::max(float(width * scale), 1.F); }
  ImU32 colorOf(viz::Color color) const {
    viz::Rgba rgba = resolve(color, colors);
    return IM_COL32(rgba.red, rgba.green, rgba.blue, rgba.alpha);
  }

  ImDrawList &list = *ImGui::GetWindowDrawList();
  viz::Theme colors = sceneTheme();
  viz::Point origin;
  double scale;
};

} // namespace

viz::Theme sceneTheme() { return theme().dark ? viz::Theme::Dark : viz::Theme::Light; }

void paintScene(const viz::Scene &scene, viz::Point origin, double scale) {
  Painter painter(origin, scale);
  for (const viz::Shape &shape : scene.shapes())
    std::visit(painter, shape);
}

} // namespace tilescope::gui
