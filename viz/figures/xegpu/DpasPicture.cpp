// A, B and C of a `dpas`: by subgroups, by lanes, or worked through with numbers.
#include "core/model/figures/XeGpuFigures.h"
#include "viz/figures/OwnedProduct.h"
#include "viz/figures/Owners.h"
#include "viz/figures/WorkedProduct.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

enum Part { A, B, C };
using Needs = ProductNeeds;

class DpasPicture : public Picture {
public:
  explicit DpasPicture(DpasFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override {
    std::vector<Control> result;
    if (!figure.lanes.empty())
      result.push_back(Control::choice("level", "Show", levels()));
    if (!figure.subgroups.empty())
      result.push_back(
          isolationControl("subgroup", countOn(figure.subgroups[C].layout, "subgroup")));
    if (!figure.lanes.empty()) {
      result.push_back(isolationControl("lane", countOn(figure.lanes[C].layout, "lane")));
      llvm::append_range(result, worked({}).controls(true));
    }
    return result;
  }

  bool heeds(llvm::StringRef control, const View &view) const override {
    if (control == "subgroup" || control == "lane")
      return control == axisOf(view);
    return control == "level" || showsNumbers(view);
  }

  std::optional<Layout> layout(const View &view) override { return operands(view)[C].layout; }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) override {
    return showsNumbers(view) ? worked(view).hitOf(element) : Hit{C, element.vec()};
  }

  void draw(Scene &scene, const View &view) override {
    if (showsNumbers(view))
      return worked(view).draw(scene, view);
    std::string axis = axisOf(view);
    std::optional<int64_t> owner = isolatedOn(view, axis);
    Needs needs = needsOf(view);
    std::array<Grid, 3> grids;
    for (auto [operand, grid] : llvm::zip(operands(view), grids)) {
      grid = ownerGrid(operand.layout, axis, owner);
      grid.subtitle = grid.shared ? ", shared" : "";
    }
    drawOwnedProduct(scene, view, caption(view, needs), grids, needs);
  }

  Hint explain(const Hit &hit, const View &view) override {
    if (hit.part >= WorkedProduct::firstPart)
      return worked(view).explain(hit, view);
    const Layout &layout = operands(view)[hit.part].layout;
    if (!layout.contains(hit.index))
      return {};
    std::string axis = axisOf(view);
    Hint hint{formatText("{0}{1} is in {2}", "ABC"[hit.part], indicesText(hit.index),
                         ownersInWords(layout, axis, hit.index))};
    if (axis == "lane")
      hint.text += ", " + ownersInWords(layout, "value", hit.index);
    if (hit.part == C)
      hint.text +=
          formatText("\nIt sums row {0} of A times column {1} of B.", hit.index[0], hit.index[1]);
    return hint;
  }

  void click(const Hit &hit, View &view) override {
    if (showsNumbers(view))
      return worked(view).click(hit, view);
    isolateNext(view, axisOf(view),
                idsOf(operands(view)[hit.part].layout, axisOf(view), hit.index));
  }

private:
  std::vector<std::string> levels() const {
    if (figure.subgroups.empty())
      return {"numbers", "lanes"};
    return {"subgroups", "lanes", "numbers"};
  }
  bool showsNumbers(const View &view) const { return levels()[view["level"]] == "numbers"; }
  bool showsLanes(const View &view) const { return levels()[view["level"]] != "subgroups"; }
  std::string axisOf(const View &view) const { return showsLanes(view) ? "lane" : "subgroup"; }
  const std::vector<XeLayout> &operands(const View &view) const {
    return showsLanes(view) ? figure.lanes : figure.subgroups;
  }

  Needs needsOf(const View &view) const {
    constexpr int64_t mostRounds = 4096;
    std::optional<int64_t> owner = isolatedOn(view, axisOf(view));
    const XeLayout &c = operands(view)[C];
    if (!owner)
      return {};
    if (showsLanes(view))
      return {{{0, c.tile[0]}}, {{*owner, 1}}};
    Needs needs;
    for (int64_t round = 0; round < std::min(countOn(c.layout, "round"), mostRounds); ++round)
      if (std::optional<Indices> corner = c.layout.elementAt({*owner, round, 0})) {
        needs.rows.emplace((*corner)[0], c.block[0]);
        needs.columns.emplace((*corner)[1], c.block[1]);
      }
    return needs;
  }

  /// Whether the subgroup holds each block of A or B that it needs.
  bool holdsAll(Part part, int64_t owner, const Needs &needs) const {
    const XeLayout &operand = figure.subgroups[part];
    size_t k = part == A ? 1 : 0;
    int64_t depth = std::min(operand.layout.shape()[k], 64 * operand.block[k]);
    for (auto [first, count] : part == A ? needs.rows : needs.columns)
      for (int64_t across : {first, first + count - 1})
        for (int64_t along = 0; along < depth; along += operand.block[k])
          if (Indices element = part == A ? Indices{across, along} : Indices{along, across};
              !llvm::is_contained(idsOf(operand.layout, "subgroup", element), owner))
            return false;
    return true;
  }

  static std::string laneCaption(int64_t lane) {
    return formatText("Lane {0} computes column {0} of C. It holds the column of B that it needs, "
                      "and the instruction reads the rest of A from the other lanes.",
                      lane);
  }

  std::string caption(const View &view, const Needs &needs) const {
    std::optional<int64_t> owner = isolatedOn(view, axisOf(view));
    if (!owner)
      return showsLanes(view)
                 ? "One instruction, by the lanes that hold each element. Choose a lane "
                   "to see what it needs."
                 : "By the subgroups that hold each element. Choose a subgroup to see "
                   "what it needs.";
    if (showsLanes(view))
      return laneCaption(*owner);
    bool a = holdsAll(A, *owner, needs), b = holdsAll(B, *owner, needs);
    return formatText(
        "For its part of C, subgroup {0} needs the ringed rows of A and columns of B. {1}", *owner,
        a && b ? "It holds them all."
               : formatText("It lacks part of {0}, so its sum is wrong.", a   ? "B"
                                                                          : b ? "A"
                                                                              : "both"));
  }

  WorkedProduct worked(const View &view) const {
    const Indices &a = figure.lanes[A].layout.shape(), &b = figure.lanes[B].layout.shape();
    std::optional<int64_t> lane = isolatedOn(view, "lane");
    // Each lane takes eight 32-bit words of B.
    constexpr int64_t words = 8;
    int64_t group = std::clamp<int64_t>(a[1] / words, 1, 4);
    WorkedProduct product{
        .headline = formatText("dpas is a whole matmul: {0}x{1} by {1}x{2}", a[0], a[1], b[1]),
        .caption = lane ? laneCaption(*lane)
                        : "Each lane holds a column of B and sums its column of C. The lanes hold "
                          "A between them, and each reads all of it.",
        .rows = a[0],
        .columns = b[1],
        .depth = a[1],
        .group = group,
        .groupName = "step",
        .subtitles = {"read by all", "a column to a lane", "a column to a lane"},
        .columnAxis = "lane",
        .example = {1, lane.value_or(2)}};
    product.placeOf = [this](int part, int64_t row, int64_t column) {
      const Layout &layout = figure.lanes[part].layout;
      return formatText("It is in {0}, {1}", ownersInWords(layout, "lane", {row, column}),
                        ownersInWords(layout, "value", {row, column}));
    };
    return product;
  }

  DpasFigure figure;
};

PictureRegistration<DpasFigure, DpasPicture> registration;

} // namespace
} // namespace tilescope::viz
