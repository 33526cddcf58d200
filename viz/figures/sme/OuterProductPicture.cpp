#include "core/model/figures/SmeFigures.h"
#include "viz/figures/WorkedProduct.h"
#include "viz/figures/sme/VectorLength.h"

namespace tilescope::viz {
namespace {

/// A matmul as the op builds it, one execution after another: lhs is `ways` columns of A, and rhs
/// as many rows of B.
class OuterProductPicture : public Picture {
public:
  explicit OuterProductPicture(OuterProductFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override {
    std::vector<Control> all{lengthControl(figure.svlBits)};
    for (Axis axis : {Rows, Columns})
      if (isMaskUnknown(axis)) {
        int64_t least = axis == Rows ? figure.rows : figure.columns;
        all.push_back({controlNames[axis], axis == Rows ? "Active rows" : "Active columns",
                       Control::Number, least * figure.svlBits / 128 * (axis == Rows ? 6 : 5) / 8,
                       0, 16 * least});
      }
    llvm::append_range(all, worked({}).controls(true));
    return all;
  }

  void draw(Scene &scene, const View &view) override {
    Scene unseen(scene.room, {-1e9, -1e9, 0, 0});
    Size room = scene.room;
    scene.room.height -= drawFusion(unseen, view, 0);
    worked(view).draw(scene, view);
    scene.room = room;
    drawFusion(scene, view, scene.extent().height + 4);
  }

  Hint explain(const Hit &hit, const View &view) override {
    if (hit.part == memberPart)
      return {formatText("printed line {0}", hit.index[0]), static_cast<uint32_t>(hit.index[0])};
    return worked(view).explain(hit, view);
  }

  void click(const Hit &hit, View &view) override {
    if (hit.part != memberPart)
      worked(view).click(hit, view);
  }

  std::optional<Layout> layout(const View &view) override {
    int64_t rows = sizeOf(view, Rows), columns = sizeOf(view, Columns);
    return llvm::expectedToOptional(
        Layout::create({rows, columns}, {{"row", {{rows, 0, 1}}}, {"column", {{columns, 1, 1}}}}));
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) override {
    return worked(view).hitOf(element);
  }

private:
  static constexpr int memberPart = 1;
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

  Lane laneAt(WorkedProduct::Operand operand, int64_t row, int64_t column) const {
    return operand == WorkedProduct::A ? Lane{Rows, row, column % figure.ways}
                                       : Lane{Columns, column, row % figure.ways};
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

  std::string laneText(const View &view, const Lane &lane) const {
    std::string text = laneName(lane);
    const OuterProductFigure::Side &side = sideOf(lane.axis);
    if (!side.parts.empty())
      text += formatText(", which is {0}[{1}]", side.parts[lane.k], lane.index);
    if (isActive(view, lane))
      return text + formatText("\nfeeds {0} {1}", lane.axis == Rows ? "row" : "column", lane.index);
    return text + "\nis inactive under " + side.mask +
           (side.padding.empty() ? "" : ", and holds the padding " + side.padding);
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
                          {figure.fusionFails ? Color::Warning : Color::Muted, 12});
    for (const OuterProductFigure::Member &member : figure.members) {
      Hit hit{memberPart, {member.printedLine}};
      scene.text({36, y + 9}, std::to_string(member.printedLine),
                 {Color::Muted, 11, Face::Mono, Align::Right});
      TextStyle code{view.focus() == hit ? Color::Accent : Color::Text, 11, Face::Mono};
      scene.text({48, y + 9}, elided(member.text, scene.room.width - 48, code), code);
      scene.hit({0, y, scene.room.width, 17}, hit);
      y += 17;
    }
    return y;
  }

  /// `view` must outlive it.
  WorkedProduct worked(const View &view) const {
    const char *columns = figure.ways == 1 ? "a column" : "columns";
    const char *rows = figure.ways == 1 ? "a row" : "rows";
    WorkedProduct product{
        .headline =
            formatText("An outer product adds {0} of A times {1} of B to all of C", columns, rows),
        .caption = caption(),
        .rows = sizeOf(view, Rows),
        .columns = sizeOf(view, Columns),
        .depth = std::max<int64_t>(4, 2 * figure.ways),
        .group = figure.ways,
        .groupName = "step",
        .subtitles = {figure.lhs.value, figure.rhs.value, figure.result},
        .subtracts = figure.subtracts,
        .mostRows = figure.ways > 2 ? 4 : 6};
    product.active = [this, &view](WorkedProduct::Operand operand, int64_t row, int64_t column) {
      return isActive(view, laneAt(operand, row, column));
    };
    product.placeOf = [this, &view](WorkedProduct::Operand operand, int64_t row, int64_t column) {
      return operand == WorkedProduct::C ? resultText(view, row, column)
                                         : laneText(view, laneAt(operand, row, column));
    };
    return product;
  }

  OuterProductFigure figure;
};

PictureRegistration<OuterProductFigure, OuterProductPicture> registration;

} // namespace
} // namespace tilescope::viz
