#include "viz/graph/GraphPicture.h"

#include "viz/LayoutGrid.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

constexpr double padding = 8, titlePitch = 17, detailPitch = 14, widestText = 230;
constexpr double thumbnailSide = 48, buttonSide = 14;
const TextStyle titleStyle{Color::Text, 12, Face::Bold},
    detailStyle{Color::Muted, 10.5, Face::Mono};
const TextStyle labelStyle{Color::Muted, 10.5, Face::Sans, Align::Center};

double boundedWidth(llvm::StringRef text, const TextStyle &style) {
  return std::min(textWidth(text.take_front(200), style), widestText);
}

Color colorOf(Graph::Mark mark, Color plain) {
  switch (mark) {
  case Graph::Mark::Anchor:
    return Color::Good;
  case Graph::Mark::Warning:
    return Color::Warning;
  case Graph::Mark::Problem:
    return Color::Danger;
  case Graph::Mark::Faint:
    return Color::Border;
  case Graph::Mark::Plain:
    break;
  }
  return plain;
}

void paintButton(Scene &scene, Point corner, bool plus, const Hit &hit) {
  Rect box{corner.x, corner.y, buttonSide, buttonSide};
  scene.add(Box{box, Color::Background, Color::Border, 1, 3});
  scene.line(box.center() - Point{3.5, 0}, box.center() + Point{3.5, 0}, Color::Text, 1.2);
  if (plus)
    scene.line(box.center() - Point{0, 3.5}, box.center() + Point{0, 3.5}, Color::Text, 1.2);
  scene.hit(box.grown(3), hit);
}

} // namespace

Size sizeOf(const Graph::Node &node) {
  double width = boundedWidth(node.title, titleStyle) + (node.folded ? buttonSide + 6 : 0);
  for (const std::string &detail : node.details)
    width = std::max(width, boundedWidth(detail, detailStyle));
  double height = titlePitch + detailPitch * node.details.size();
  if (node.thumbnail)
    return {width + thumbnailSide + 3 * padding, std::max(height, thumbnailSide) + 10};
  return {width + 2 * padding, height + 10};
}

Size labelSizeOf(const Graph::Edge &edge) { return {boundedWidth(edge.label, labelStyle) + 8, 14}; }

Size titleSizeOf(const Graph::Group &group) {
  return {boundedWidth(group.title, titleStyle) + buttonSide + 8, 16};
}

std::vector<Control> GraphPicture::controls() const {
  int64_t last = graph.moments.size();
  if (last == 0)
    return {};
  return {{"moment", "Decision", Control::Play, last, 0, last}};
}

std::string GraphPicture::caption(const View &view) const {
  return view["moment"] > 0 ? graph.moments[view["moment"] - 1] : "";
}

Hint GraphPicture::explain(const Hit &hit, const View &) {
  if (hit.part != Node)
    return {hit.part == OpenButton ? "Open the region" : "Fold the region"};
  const Graph::Node &node = graph.nodes[hit.index.front()];
  return {node.explanation, node.printedLine, node.value};
}

void GraphPicture::click(const Hit &hit, View &view) {
  if (hit.part == Node)
    view.pinned = hit;
}

std::optional<Hit> GraphPicture::nodeAt(uint32_t printedLine, llvm::StringRef value) const {
  std::optional<Hit> best;
  bool bestIsFaint = false;
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    if (!printedLine || node.printedLine != printedLine)
      continue;
    if (!value.empty() && node.value == value)
      return Hit{Node, {int64_t(index)}};
    if (bool faint = node.mark == Graph::Mark::Faint; !best || (bestIsFaint && !faint)) {
      best = Hit{Node, {int64_t(index)}};
      bestIsFaint = faint;
    }
  }
  return best;
}

std::vector<bool> GraphPicture::litNodes(const View &view) const {
  std::vector<bool> lit(graph.nodes.size());
  for (const std::optional<Hit> &hit : {view.hovered, view.pinned})
    if (hit && hit->part == Node)
      lit[hit->index.front()] = true;
  if (view.pinned)
    for (uint32_t node : graph.nodes[view.pinned->index.front()].chain)
      lit[node] = true;
  if (int64_t moment = view["moment"]; moment > 0 && moment < int64_t(graph.moments.size()))
    for (auto [index, node] : llvm::enumerate(graph.nodes))
      lit[index] = lit[index] || node.moment == moment;
  return lit;
}

void GraphPicture::paintGroups(Scene &scene) const {
  for (auto [index, group, rect] : llvm::enumerate(graph.groups, placement.groups)) {
    if (rect.empty())
      continue;
    scene.add(Box{rect, Color(Color::Muted).faded(0.06), Color::Border, 1, 8});
    if (group.printedLine)
      paintButton(scene, rect.corner() + Point{7, 6}, false, {FoldButton, {int64_t(index)}});
    scene.text(rect.corner() + Point{group.printedLine ? buttonSide + 13 : 8, 13},
               elided(group.title, widestText, titleStyle), {Color::Muted, 12, Face::Bold});
  }
}

void GraphPicture::paintEdges(Scene &scene, const View &view, const std::vector<bool> &lit) const {
  const std::optional<Hit> &focus = view.focus();
  int64_t center = focus && focus->part == Node ? focus->index.front() : -1;
  for (auto [edge, route] : llvm::zip(graph.edges, placement.edges)) {
    bool reached = graph.moments.empty() || edge.moment <= view["moment"];
    bool atCenter = edge.from == center || edge.to == center;
    bool strong = reached && (atCenter || (lit[edge.from] && lit[edge.to]));
    bool thick = strong || (reached && edge.mark == Graph::Mark::Problem);
    Color color = colorOf(edge.mark, strong ? Color::Accent : Color(Color::Muted).faded(0.8));
    scene.add(Path{route.points, reached ? color : Color(Color::Border).faded(0.5), thick ? 2 : 1.2,
                   /*curved=*/true, edge.loose, /*arrow=*/true});
    TextStyle style = labelStyle;
    style.color = colorOf(edge.mark, strong ? Color::Accent : Color::Muted);
    if (route.label && reached &&
        scene.sees(Rect{route.label->x, route.label->y}.grown(widestText)))
      scene.text(*route.label, elided(edge.label, widestText, style), style);
  }
}

void GraphPicture::paintNode(Scene &scene, size_t index, bool lit, bool reached) const {
  const Graph::Node &node = graph.nodes[index];
  const Rect &rect = placement.nodes[index];
  Graph::Mark mark = reached ? node.mark : Graph::Mark::Faint;
  bool plain = mark == Graph::Mark::Plain || mark == Graph::Mark::Faint;
  if (lit)
    scene.outline(rect.grown(3), Color::Accent, 2, 8);
  scene.add(Box{rect, mark == Graph::Mark::Faint ? Color::Background : Color::Panel,
                colorOf(mark, Color::Border), plain ? 1 : 1.8, 6});
  if (!plain)
    scene.fill(rect, colorOf(mark, {}).faded(0.12), 6);
  scene.hit(rect, {Node, {int64_t(index)}});

  Point at{rect.x + padding, rect.y + 5 + titlePitch / 2};
  if (node.thumbnail) {
    Rect room{at.x, rect.center().y - thumbnailSide / 2, thumbnailSide, thumbnailSide};
    if (reached && scene.zoom >= 0.25)
      paintThumbnail(scene, room, *node.thumbnail, node.thumbnailAxis);
    at.x += thumbnailSide + padding;
  }
  scene.text(at, elided(node.title, widestText, titleStyle), titleStyle);
  at.y += (titlePitch - detailPitch) / 2;
  for (size_t line = 0; reached && line < node.details.size(); ++line)
    scene.text({at.x, at.y + (line + 1) * detailPitch},
               elided(node.details[line], widestText, detailStyle), detailStyle);
  if (node.folded)
    paintButton(scene, {rect.right() - buttonSide - 5, rect.y + 6}, true,
                {OpenButton, {int64_t(index)}});
}

void GraphPicture::draw(Scene &scene, const View &view) {
  scene.reserve({0, 0, placement.size.width, placement.size.height});
  if (graph.nodes.empty()) {
    scene.paragraph({}, scene.room.width, graph.note, {Color::Muted});
    return;
  }
  // A window shows these words beside the picture; a file has to carry them.
  if (scene.visible == Scene::everything) {
    double width = std::max(placement.size.width, 480.0);
    double y = scene.paragraph({0, placement.size.height + 14}, width, graph.title,
                               {Color::Text, 13, Face::Bold});
    y = scene.paragraph({0, y}, width, graph.note, {Color::Muted, 12});
    if (view["moment"] < int64_t(graph.moments.size()))
      scene.paragraph({0, y}, width, caption(view), {Color::Text, 12});
  }
  auto marked = std::ranges::max_element(graph.nodes, {}, [](const Graph::Node &node) {
    return node.mark == Graph::Mark::Faint ? Graph::Mark::Plain : node.mark;
  });
  scene.centerOfInterest =
      placement.nodes[view.pinned ? view.pinned->index.front() : marked - graph.nodes.begin()]
          .center();

  std::vector<bool> lit = litNodes(view);
  paintGroups(scene);
  paintEdges(scene, view, lit);
  for (auto [index, node] : llvm::enumerate(graph.nodes))
    if (scene.sees(placement.nodes[index].grown(4)))
      paintNode(scene, index, lit[index], graph.moments.empty() || node.moment <= view["moment"]);
}

} // namespace tilescope::viz
