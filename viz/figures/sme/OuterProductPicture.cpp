#include "core/model/figures/SmeFigures.h"
#include "viz/Grid.h"
#include "viz/figures/sme/VectorLength.h"

namespace tilescope::viz {
namespace {

/// One grid, so that all of it zooms together: lhs down the left, rhs along the top, then a gap and
/// the result. The `ways` lanes that feed one row or column lie side by side.
class OuterProductPicture : public Picture {
public:
  explicit OuterProductPicture(OuterProductFigure data)
      : figure(std::move(data)), margin(figure.ways + 1) {}

  std::vector<Control> controls() const override {
    std::vector<Control> all{lengthControl(figure.svlBits)};
    for (Axis axis : {Rows, Columns})
      if (isMaskUnknown(axis)) {
        int64_t least = axis == Rows ? figure.rows : figure.columns;
        all.push_back({controlNames[axis], axis == Rows ? "Active rows" : "Active columns",
                       Control::Number, least * figure.svlBits / 128 * (axis == Rows ? 6 : 5) / 8,
                       0, 16 * least});
      }
    return all;
  }

  void draw(Scene &scene, const View &view) override {
    double width = scene.room.width;
    double y = scene.paragraph({0, 0}, width, formula(), {Color::Text, 12, Face::Mono}) + 4;
    y = scene.paragraph({0, y}, width, caption(), {Color::Muted}) + 6;
    y = drawFusion(scene, view, y);
    std::vector<LegendEntry> legend{{colorOf(Rows), "lhs " + figure.lhs.value},
                                    {colorOf(Columns), "rhs " + figure.rhs.value},
                                    {resultColor(), "updated"}};
    if (!figure.lhs.mask.empty())
      legend.insert(legend.end(), {{Color::Padding, "inactive lane"}, {Color::Panel, "unchanged"}});
    y = paintLegend(scene, {0, y + 6}, width, legend) + 10;
    PaintedGrid painted =
        paintGrid(scene, view, gridOf(view, {0, y, width, std::max(scene.room.height - y, 280.0)}));
    const std::optional<Hit> &focus = view.focus();
    if (focus && focus->part == GridPart)
      markFeeds(painted, view, focus->index[0] - margin, focus->index[1] - margin);
    else
      markFeeds(painted, view, 1, 1);
  }

  Hint explain(const Hit &hit, const View &view) override {
    if (hit.part == MemberPart)
      return {formatText("line {0}", hit.index[0]), static_cast<uint32_t>(hit.index[0])};
    int64_t row = hit.index[0] - margin, column = hit.index[1] - margin;
    if (row >= 0 && column >= 0)
      return {resultText(view, row, column), 0, "", {row, column}};
    std::optional<Lane> lane = laneAt(row, column);
    if (!lane)
      return {};
    std::string text = laneName(*lane);
    const OuterProductFigure::Side &side = sideOf(lane->axis);
    if (!side.parts.empty())
      text += formatText(", which is {0}[{1}]", side.parts[lane->k], lane->index);
    if (isActive(view, *lane))
      return {text +
              formatText("\nfeeds {0} {1}", lane->axis == Rows ? "row" : "column", lane->index)};
    return {text + "\nis inactive under " + side.mask +
            (side.padding.empty() ? "" : ", and holds the padding " + side.padding)};
  }

  std::optional<Layout> layout(const View &view) override {
    int64_t rows = sizeOf(view, Rows), columns = sizeOf(view, Columns);
    return llvm::expectedToOptional(
        Layout::create({rows, columns}, {{"row", {{rows, 0, 1}}}, {"column", {{columns, 1, 1}}}}));
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return element.size() == 2
               ? std::optional(Hit{GridPart, {element[0] + margin, element[1] + margin}})
               : std::nullopt;
  }

private:
  enum Part : uint8_t { GridPart, MemberPart };
  enum Axis : uint8_t { Rows, Columns };
  static constexpr const char *controlNames[] = {"rows", "columns"};

  /// Lane `ways * index + k` of a source.
  struct Lane {
    Axis axis;
    int64_t index, k;
  };

  const OuterProductFigure::Side &sideOf(Axis axis) const {
    return axis == Rows ? figure.lhs : figure.rhs;
  }
  bool isMaskUnknown(Axis axis) const {
    return !sideOf(axis).mask.empty() && sideOf(axis).bounds.empty();
  }
  int64_t sizeOf(const View &view, Axis axis) const {
    return (axis == Rows ? figure.rows : figure.columns) * vscaleOf(view);
  }
  int64_t numberOf(const Lane &lane) const { return figure.ways * lane.index + lane.k; }
  std::string laneName(const Lane &lane) const {
    return formatText("{0}[{1}]", sideOf(lane.axis).value, numberOf(lane));
  }
  static Color colorOf(Axis axis) { return Color::series(axis); }
  static Color resultColor() { return Color::series(2).faded(0.75); }

  /// Rows and columns count from the result's first, so the sources have negative ones.
  std::optional<Lane> laneAt(int64_t row, int64_t column) const {
    if (row >= 0 && column < -1)
      return Lane{Rows, row, column + margin};
    if (column >= 0 && row < -1)
      return Lane{Columns, column, row + margin};
    return std::nullopt;
  }

  bool isActive(const View &view, const Lane &lane) const {
    const std::vector<OuterProductFigure::Bound> &bounds = sideOf(lane.axis).bounds;
    if (bounds.empty())
      return !isMaskUnknown(lane.axis) || lane.index < view[controlNames[lane.axis]];
    const OuterProductFigure::Bound &bound = bounds[lane.k % bounds.size()];
    return (bounds.size() == 1 ? numberOf(lane) : lane.index) <
           bound.fixed + bound.scaled * vscaleOf(view);
  }

  /// The values of k for which both lanes are active.
  Indices termsOf(const View &view, int64_t row, int64_t column) const {
    Indices terms;
    for (int64_t k = 0; k < figure.ways; ++k)
      if (isActive(view, {Rows, row, k}) && isActive(view, {Columns, column, k}))
        terms.push_back(k);
    return terms;
  }

  std::string resultText(const View &view, int64_t row, int64_t column) const {
    std::string text = formatText("{0}[{1}, {2}]", figure.result, row, column);
    Indices terms = termsOf(view, row, column);
    for (int64_t k : terms)
      text +=
          formatText("\n  {0} {1} * {2}", figure.subtracts ? "-=" : "+=", laneName({Rows, row, k}),
                     laneName({Columns, column, k}));
    return terms.empty() ? text + " keeps its value: no pair of its lanes is active" : text;
  }

  std::string formula() const {
    std::string step = figure.ways == 1 ? "" : std::to_string(figure.ways),
                k = figure.ways == 1 ? "" : "+k";
    return formatText("{0}[r,c] {1} {2}[{4}r{5}] * {3}[{4}c{5}]{6}", figure.result,
                      figure.subtracts ? "-=" : "+=", figure.lhs.value, figure.rhs.value, step, k,
                      figure.ways == 1 ? "" : formatText(" for each k < {0}", figure.ways));
  }

  std::string caption() const {
    std::string text = figure.caption;
    if (isMaskUnknown(Rows) || isMaskUnknown(Columns))
      text += " Its masks are only known when it runs: the controls set an example.";
    if (!figure.lhs.mask.empty() && !figure.lhs.padding.empty())
      text +=
          formatText(" Inactive lanes hold the padding {0}, and are not used.", figure.lhs.padding);
    return text;
  }

  double drawFusion(Scene &scene, const View &view, double y) const {
    if (!figure.fusion.empty())
      y = scene.paragraph({0, y}, scene.room.width, figure.fusion,
                          {figure.fusionFails ? Color::Warning : Color::Muted});
    for (const OuterProductFigure::Member &member : figure.members) {
      Hit hit{MemberPart, {member.printedLine}};
      scene.text({36, y + 9}, std::to_string(member.printedLine),
                 {Color::Muted, 11, Face::Mono, Align::Right});
      scene.text({48, y + 9}, member.text,
                 {view.focus() == hit ? Color::Accent : Color::Text, 11, Face::Mono});
      scene.hit({0, y, scene.room.width, 17}, hit);
      y += 17;
    }
    return y;
  }

  Grid gridOf(const View &view, const Rect &room) const {
    Grid grid{GridPart, room, margin + sizeOf(view, Rows), margin + sizeOf(view, Columns)};
    grid.largestCell = 44;
    grid.fill = [this, &view](int64_t row, int64_t column, int64_t) -> Color {
      if (std::optional<Lane> lane = laneAt(row - margin, column - margin))
        return isActive(view, *lane) ? colorOf(lane->axis).faded(lane->k % 2 ? 0.65 : 0.9)
                                     : Color(Color::Padding);
      if (row < margin || column < margin)
        return Color::Background;
      return termsOf(view, row - margin, column - margin).empty() ? Color(Color::Panel)
                                                                  : resultColor();
    };
    grid.label = [this](int64_t row, int64_t column) {
      std::optional<Lane> lane = laneAt(row - margin, column - margin);
      return lane ? std::to_string(numberOf(*lane)) : "";
    };
    grid.rowLabel = grid.columnLabel = [this](int64_t at) {
      return at < margin ? "" : std::to_string(at - margin);
    };
    return grid;
  }

  void markFeeds(const PaintedGrid &grid, const View &view, int64_t row, int64_t column) const {
    if (row >= 0 && column >= 0) {
      grid.mark(margin + row, margin + column);
      grid.mark(margin + row, 0, 1, figure.ways);
      grid.mark(0, margin + column, figure.ways, 1);
    } else if (std::optional<Lane> lane = laneAt(row, column)) {
      grid.mark(margin + row, margin + column);
      if (lane->axis == Rows)
        grid.mark(margin + row, margin, 1, sizeOf(view, Columns));
      else
        grid.mark(margin, margin + column, sizeOf(view, Rows), 1);
    }
  }

  OuterProductFigure figure;
  int64_t margin;
};

PictureRegistration<OuterProductFigure, OuterProductPicture> registration;

} // namespace
} // namespace tilescope::viz
