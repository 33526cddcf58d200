#include "core/model/figures/LiveRangeFigure.h"
#include "viz/Grid.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

class LiveRangePicture : public Picture {
public:
  explicit LiveRangePicture(LiveRangeFigure data)
      : figure(std::move(data)), columns(figure.registers.size()) {
    for (const LiveRangeFigure::Range &range : figure.ranges)
      for (uint32_t column : range.columns)
        columns = std::max<size_t>(columns, column + 1);
    for (auto [index, range] : llvm::enumerate(figure.ranges))
      if (!firstSpill && !range.forcedBy.empty())
        firstSpill = index;
  }

  void draw(Scene &scene, const View &view) override {
    bool spills = columns > figure.registers.size();
    double y = scene.paragraph({0, 0}, scene.room.width, figure.summary,
                               {spills ? Color::Danger : Color::Text});
    if (firstSpill)
      y = drawSpill(scene, y + 8, spillIn(view));
    y = paintLegend(scene, {0, y + 8}, scene.room.width, legend());
    columnWidth = std::clamp(scene.room.width * 0.48 / columns, 26.0, 48.0);
    origin = {std::clamp(scene.room.width - columns * columnWidth, 170.0, 380.0), y + 34};
    drawColumns(scene);
    for (size_t row = 0; row < figure.rows.size(); ++row)
      drawRow(scene, view, row);
    for (size_t index = 0; index < figure.ranges.size(); ++index)
      drawRange(scene, view, index);
    drawHeadings(scene);
  }

  Hint explain(const Hit &hit, const View &) override {
    if (hit.part == RowPart)
      return {figure.rows[hit.index[0]].text, figure.rows[hit.index[0]].printedLine};
    const LiveRangeFigure::Range &range = figure.ranges[hit.index[0]];
    return {range.description, figure.rows[range.firstRow].printedLine};
  }

private:
  enum Part : uint8_t { RowPart, RangePart, CardPart };
  static constexpr double rowHeight = 19;

  Color colorOf(uint32_t category) const {
    constexpr int cyan = 5;
    return category < figure.operands ? Color::operand(category)
                                      : Color::series(cyan - (category - figure.operands));
  }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries;
    for (auto [category, label] : llvm::enumerate(figure.legend))
      if (std::ranges::count(figure.ranges, category, &LiveRangeFigure::Range::category))
        entries.push_back({colorOf(category), label});
    return entries;
  }

  /// The spill that was clicked, else the first.
  size_t spillIn(const View &view) const {
    bool chosen = view.pinned && view.pinned->part == RangePart &&
                  !figure.ranges[view.pinned->index[0]].forcedBy.empty();
    return chosen ? view.pinned->index[0] : *firstSpill;
  }

  /// The values that hold the registers, as a row of cards, and the one that finds no room. Returns
  /// the y below them.
  double drawSpill(Scene &scene, double y, size_t spill) const {
    const LiveRangeFigure::Range &range = figure.ranges[spill];
    y = 6 +
        scene.paragraph({0, y}, scene.room.width,
                        formatText("No register is free for all of the life of {0}:", range.value),
                        {Color::Text, 13, Face::Bold});
    std::vector<uint32_t> cards = range.forcedBy;
    cards.push_back(spill);
    Size card{std::clamp(scene.room.width / cards.size(), 52.0, 96.0), 42};
    Point at{0, y};
    for (uint32_t index : cards) {
      if (at.x + card.width > scene.room.width + 0.01)
        at = {0, at.y + card.height + 4};
      const LiveRangeFigure::Range &each = figure.ranges[index];
      Rect box{at.x, at.y, card.width - 4, card.height};
      Color fill = index == spill ? Color(Color::Danger).faded(0.2) : colorOf(each.category);
      scene.add(Box{box, fill, index == spill ? Color::Danger : Color::None, 2, 5});
      TextStyle value{fill.ink(), 12, Face::Mono, Align::Center},
          place{fill.ink(), 10.5, Face::Sans, Align::Center};
      scene.text(box.center() - Point{0, 8}, elided(each.value, box.width - 2, value), value);
      scene.text(box.center() + Point{0, 9}, elided(placeOf(each), box.width - 2, place), place);
      scene.hit(box, {CardPart, {index}});
      at.x += card.width;
    }
    return at.y + card.height;
  }

  std::string placeOf(const LiveRangeFigure::Range &range) const {
    if (range.columns.empty() || range.columns.front() >= figure.registers.size())
      return "spills";
    std::string first = figure.registers[range.columns.front()];
    return range.columns.size() > 1 ? formatText("{0} +{1}", first, range.columns.size() - 1)
                                    : first;
  }

  void drawColumns(Scene &scene) const {
    for (size_t column = 0; column < columns; ++column) {
      bool exists = column < figure.registers.size();
      Rect lane{origin.x + column * columnWidth + 1, origin.y, columnWidth - 2,
                figure.rows.size() * rowHeight};
      scene.fill(lane, exists ? Color(Color::Panel) : Color(Color::Danger).faded(0.2), 3);
    }
  }

  /// They stay in sight while the rows scroll.
  void drawHeadings(Scene &scene) const {
    constexpr double height = 20;
    double top = std::clamp(scene.visible.y, origin.y - height,
                            origin.y + figure.rows.size() * rowHeight - height);
    scene.fill({0, top, origin.x + columns * columnWidth, height}, Color::Background);
    for (size_t column = 0; column < columns; ++column) {
      bool exists = column < figure.registers.size();
      std::string name = exists ? figure.registers[column] : "spill";
      TextStyle style{exists ? Color::Muted : Color::Danger, 11, Face::Sans, Align::Center};
      style.size *= std::min(1.0, (columnWidth - 5) / textWidth(name, style));
      scene.text({origin.x + (column + 0.5) * columnWidth, top + height / 2}, name, style);
    }
  }

  void drawRow(Scene &scene, const View &view, size_t index) const {
    const LiveRangeFigure::Row &row = figure.rows[index];
    Rect band{0, origin.y + index * rowHeight, origin.x + columns * columnWidth, rowHeight};
    if (!scene.sees(band))
      return;
    Hit hit{RowPart, {static_cast<int64_t>(index)}};
    if (view.focus() == hit)
      scene.fill(band, Color(Color::Accent).faded(0.18), 3);
    scene.text({30, band.center().y}, std::to_string(row.printedLine),
               {Color::Muted, 11, Face::Mono, Align::Right});
    for (uint32_t level = 0; level < row.depth; ++level)
      scene.line({42.0 + 8 * level, band.y}, {42.0 + 8 * level, band.bottom()});
    double left = 40.0 + 8 * row.depth;
    TextStyle code{Color::Text, 11, Face::Mono};
    scene.text({left, band.center().y}, elided(row.text, origin.x - left - 6, code), code);
    scene.hit(band, hit);
  }

  void drawRange(Scene &scene, const View &view, size_t index) const {
    const LiveRangeFigure::Range &range = figure.ranges[index];
    Hit hit{RangePart, {static_cast<int64_t>(index)}};
    Color color = colorOf(range.category), outline;
    std::optional<size_t> focus = firstSpill;
    if (view.focus() && view.focus()->part != RowPart)
      focus = view.focus()->index[0];
    if (focus == index)
      outline = Color::Text;
    else if (focus && llvm::is_contained(figure.ranges[*focus].forcedBy, index))
      outline = Color::Danger;
    for (uint32_t column : range.columns) {
      Rect bar{origin.x + column * columnWidth + 2, origin.y + range.firstRow * rowHeight + 1.5,
               columnWidth - 4, (range.lastRow - range.firstRow + 1) * rowHeight - 3};
      if (!scene.sees(bar))
        continue;
      scene.add(Box{bar, color, outline, 2, 4});
      TextStyle label{color.ink(), 10, Face::Mono, Align::Center};
      scene.text({bar.center().x, bar.y + 8}, elided(range.value, bar.width, label), label);
      for (uint32_t row : range.uses)
        if (row != range.firstRow)
          scene.fill({bar.center().x - 2.5, origin.y + (row + 0.5) * rowHeight - 2.5, 5, 5},
                     color.ink(), 2.5);
      scene.hit(bar, hit);
    }
  }

  LiveRangeFigure figure;
  size_t columns;
  std::optional<size_t> firstSpill;
  /// Of the first register's first row, in the drawing under way.
  Point origin;
  double columnWidth = 0;
};

PictureRegistration<LiveRangeFigure, LiveRangePicture> registration;

} // namespace
} // namespace tilescope::viz
