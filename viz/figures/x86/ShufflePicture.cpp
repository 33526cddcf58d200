#include "core/model/figures/X86Figures.h"
#include "viz/Grid.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

using Lane = ShuffleFigure::Lane;

/// A diagram with its sources, and its results, each side by side in one row of lanes.
struct Wiring {
  const ShuffleFigure::Diagram &diagram;
  std::vector<Lane> lanes;
  std::vector<int64_t> mask;
  /// For each lane of the two rows, the vector that it is in and its place there.
  std::vector<std::pair<size_t, int64_t>> sourceOf, resultOf;

  explicit Wiring(const ShuffleFigure::Diagram &diagram) : diagram(diagram) {
    for (auto [index, source] : llvm::enumerate(diagram.sources))
      for (auto [place, lane] : llvm::enumerate(source.lanes)) {
        lanes.push_back(lane);
        sourceOf.emplace_back(index, place);
      }
    for (auto [index, result] : llvm::enumerate(diagram.results))
      for (auto [place, from] : llvm::enumerate(result.mask)) {
        mask.push_back(from);
        resultOf.emplace_back(index, place);
      }
  }

  bool isWrong(size_t lane) const {
    return !diagram.wanted.empty() &&
           (mask[lane] < 0 || lanes[mask[lane]].label != diagram.wanted[lane]);
  }
};

/// A hit's part is the diagram, and its index is {0 for a source or 1 for a result, lane}.
class ShufflePicture : public Picture {
public:
  explicit ShufflePicture(ShuffleFigure data)
      : figure(std::move(data)), wirings(figure.diagrams.begin(), figure.diagrams.end()) {}

  void draw(Scene &scene, const View &view) override {
    std::optional<int64_t> lit;
    if (const Lane *lane = view.focus() ? laneAt(*view.focus()) : nullptr)
      lit = lane->label;
    double y = 0;
    for (int part = 0; part < std::ssize(wirings); ++part)
      y = drawDiagram(scene, part, y, lit) + 22;
    if (figure.flatPair)
      paintLegend(scene, {0, y - 6}, scene.room.width, legend());
  }

  Hint explain(const Hit &hit, const View &) override {
    const Wiring &wiring = wirings[hit.part];
    auto sourceText = [&](int64_t lane) {
      auto [source, place] = wiring.sourceOf[lane];
      return formatText("{0}[{1}]", wiring.diagram.sources[source].name, place);
    };
    Hint hint;
    int64_t index = hit.index[1];
    if (hit.index[0] == 0) {
      hint.text =
          sourceText(index) + (llvm::is_contained(wiring.mask, index) ? "" : " is not used");
    } else {
      auto [result, place] = wiring.resultOf[index];
      hint.printedLine = wiring.diagram.results[result].printedLine;
      hint.text = formatText("{0}[{1}] = {2}", wiring.diagram.results[result].name, place,
                             wiring.mask[index] < 0 ? "poison" : sourceText(wiring.mask[index]));
    }
    if (const Lane *lane = laneAt(hit); lane && figure.flatPair)
      hint.text += lane->group < firstRowGroup
                       ? formatText("\ncolumn {0} of C", lane->label)
                       : formatText("\nB[{0}, {1}]", lane->group - firstRowGroup, lane->label);
    if (hit.index[0] == 1 && wiring.isWrong(index))
      hint.text += formatText(", where column {0} belongs", wiring.diagram.wanted[index]);
    return hint;
  }

private:
  /// In a flat pair, the groups before this one are the two halves of C.
  static constexpr int64_t firstRowGroup = 2;
  static constexpr double cellHeight = 20, gap = 10;

  const Lane *laneAt(const Hit &hit) const {
    const Wiring &wiring = wirings[hit.part];
    int64_t source = hit.index[0] == 0 ? hit.index[1] : wiring.mask[hit.index[1]];
    return source < 0 ? nullptr : &wiring.lanes[source];
  }

  Color hueOf(int64_t group) const {
    if (!figure.flatPair)
      return Color::series(group);
    return group < firstRowGroup ? Color::operand(2, 2 + group)
                                 : Color::operand(1, 2 + group - firstRowGroup);
  }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries = {{hueOf(0), "C, low columns"},
                                        {hueOf(1), "C, high columns"}};
    for (const Wiring &wiring : wirings)
      for (int64_t group = firstRowGroup; group <= wiring.lanes.back().group; ++group)
        entries.push_back({hueOf(group), formatText("B, row {0}", group - firstRowGroup)});
    return entries;
  }

  static void drawCell(Scene &scene, const Rect &cell, Color color, const std::string &label,
                       Hit hit) {
    if (!scene.sees(cell))
      return;
    scene.fill({cell.x + 0.5, cell.y, cell.width - 1, cell.height}, color, 2);
    TextStyle style{color.opacity == 255 ? color.ink() : Color::Muted, 11, Face::Mono,
                    Align::Center};
    constexpr double digitWidth = 0.6, smallest = 6;
    double beside =
        std::min(11.0, (cell.width - 1.5) / (digitWidth * std::max<size_t>(2, label.size())));
    if (beside * scene.zoom >= smallest + 1 || label.size() > 2) {
      style.size = beside;
      if (style.size * scene.zoom >= smallest)
        scene.text(cell.center(), label, style);
    } else if (style.size = std::min(9.0, (cell.width - 1.5) / digitWidth);
               style.size * scene.zoom >= smallest) {
      // A narrow lane has its digits one above the other.
      for (auto [place, digit] : llvm::enumerate(label))
        scene.text(cell.center() + Point{0, 9 * (place - (label.size() - 1) / 2.0)}, {digit},
                   style);
    }
    scene.hit(cell, std::move(hit));
  }

  /// Returns the y below it. Lanes whose label is not `lit` recede.
  double drawDiagram(Scene &scene, int part, double top, std::optional<int64_t> lit) const {
    const Wiring &wiring = wirings[part];
    const ShuffleFigure::Diagram &diagram = wiring.diagram;
    top = scene.paragraph({0, top}, scene.room.width,
                          figure.flatPair ? formatText("{0}. {1}", part + 1, diagram.title)
                                          : diagram.title,
                          {Color::Text, 13, Face::Bold}) +
          22;
    size_t most = std::max(wiring.lanes.size(), wiring.mask.size());
    double width = std::clamp((scene.room.width - gap) / most, 3.0, 64.0);
    double bottom = top + cellHeight + (figure.flatPair ? 56 : 110);
    auto cellAt = [&](const auto &places, size_t lane, double y) {
      double indent = (most - places.size()) * width / 2;
      return Rect{indent + lane * width + places[lane].first * gap, y, width, cellHeight};
    };
    auto colorOf = [&](const Lane &lane) {
      return hueOf(lane.group).faded(lit && lit != lane.label ? 0.3 : 1);
    };
    TextStyle name{Color::Muted, 11, Face::Mono};
    for (auto [index, lane] : llvm::enumerate(wiring.lanes)) {
      Rect cell = cellAt(wiring.sourceOf, index, top);
      if (wiring.sourceOf[index].second == 0)
        scene.text({cell.x, top - 9}, diagram.sources[wiring.sourceOf[index].first].name, name);
      drawCell(scene, cell, colorOf(lane), std::to_string(lane.label), {part, {0, int64_t(index)}});
    }
    size_t wrong = 0;
    for (auto [index, from] : llvm::enumerate(wiring.mask)) {
      Rect cell = cellAt(wiring.resultOf, index, bottom);
      if (wiring.resultOf[index].second == 0)
        scene.text({cell.x, cell.bottom() + 12}, diagram.results[wiring.resultOf[index].first].name,
                   name);
      if (wiring.isWrong(index)) {
        ++wrong;
        scene.fill({cell.x + 0.5, cell.bottom() + 1.5, cell.width - 1, 3}, Color::Danger);
      }
      Hit hit{part, {1, int64_t(index)}};
      if (from < 0) {
        drawCell(scene, cell, Color::Panel, "?", hit);
        continue;
      }
      const Lane &lane = wiring.lanes[from];
      Point start{cellAt(wiring.sourceOf, from, top).center().x, top + cellHeight};
      Point end{cell.center().x, bottom}, bend{0, (end.y - start.y) / 2};
      scene.add(Path{{start, start + bend, end - bend, end},
                     colorOf(lane).faded(lit == lane.label ? 1 : 0.7),
                     lit == lane.label ? 2.5 : 1.1,
                     true});
      drawCell(scene, cell, colorOf(lane), std::to_string(lane.label), hit);
    }
    bottom += cellHeight + 20;
    if (wrong == 0)
      return bottom;
    return scene.paragraph({0, bottom + 2}, scene.room.width,
                           formatText("{0} of {1} lanes, underlined, hold the wrong column.", wrong,
                                      wiring.mask.size()),
                           {Color::Danger});
  }

  ShuffleFigure figure;
  std::vector<Wiring> wirings;
};

PictureRegistration<ShuffleFigure, ShufflePicture> registration;

} // namespace
} // namespace tilescope::viz
