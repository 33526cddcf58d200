// A, B and C of a `dpas`, placed so that a row of A and a column of B meet at their element of C.
// Colour says who holds an element; rings say what the isolated subgroup or lane needs.
#include "viz/figures/xegpu/Owners.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace tilescope::viz {
namespace {

enum Part { A, B, C };

class DpasPicture : public Picture {
public:
  explicit DpasPicture(DpasFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override {
    std::vector<Control> result;
    if (!figure.subgroups.empty() && !figure.lanes.empty())
      result.push_back(Control::choice("level", "Show", {"subgroups", "lanes"}));
    if (!figure.subgroups.empty())
      result.push_back(
          isolationControl("subgroup", countOn(figure.subgroups[C].layout, "subgroup")));
    if (!figure.lanes.empty())
      result.push_back(isolationControl("lane", countOn(figure.lanes[C].layout, "lane")));
    return result;
  }

  std::optional<Layout> layout(const View &view) override { return operands(view)[C].layout; }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return Hit{C, element.vec()};
  }

  void draw(Scene &scene, const View &view) override {
    std::string axis = axisOf(view);
    std::optional<int64_t> owner = isolatedOn(view, axis);
    Needs needs = needsOf(view);
    double top =
        scene.paragraph({0, 0}, scene.room.width, caption(view, needs), {Color::Muted, 12});
    std::array<Rect, 3> rooms = placeOperands(
        {0, top + 12, scene.room.width, std::max(scene.room.height - top - 12, 280.0)}, view);
    for (auto [part, operand] : llvm::enumerate(operands(view))) {
      Grid grid = ownerGrid(operand.layout, axis, owner);
      grid.part = part;
      grid.room = rooms[part];
      grid.title = std::string(1, "ABC"[part]);
      grid.subtitle = shapeText(operand.layout.shape());
      // Rulers of one width keep B above C.
      grid.rowLabel = [](int64_t row) { return formatText("{0,4}", row); };
      PaintedGrid painted = paintGrid(scene, view, grid);
      if (part == A)
        for (auto [first, count] : needs.rows)
          painted.mark(first, 0, count, grid.columns, Color::Accent);
      if (part == B)
        for (auto [first, count] : needs.columns)
          painted.mark(0, first, grid.rows, count, Color::Accent);
      if (view.focus())
        markFocus(painted, Part(part), *view.focus(), grid);
    }
  }

  Hint explain(const Hit &hit, const View &view) override {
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
    isolateNext(view, axisOf(view),
                idsOf(operands(view)[hit.part].layout, axisOf(view), hit.index));
  }

private:
  /// Runs of rows of A and of columns of B, as their first and their count.
  struct Needs {
    std::set<std::pair<int64_t, int64_t>> rows, columns;
  };

  bool showsLanes(const View &view) const { return figure.subgroups.empty() || view["level"] == 1; }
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

  std::string caption(const View &view, const Needs &needs) const {
    std::optional<int64_t> owner = isolatedOn(view, axisOf(view));
    if (!owner)
      return showsLanes(view)
                 ? "One instruction, by the lanes that hold each element. Click a lane "
                   "to see what it needs."
                 : "By the subgroups that hold each element. Click a subgroup to see "
                   "what it needs.";
    if (showsLanes(view))
      return formatText(
          "Lane {0} computes column {0} of C. It holds the column of B that it needs, "
          "and the instruction reads the rest of A from the other lanes.",
          *owner);
    bool a = holdsAll(A, *owner, needs), b = holdsAll(B, *owner, needs);
    return formatText(
        "For its part of C, subgroup {0} needs the ringed rows of A and columns of B. {1}", *owner,
        a && b ? "It holds them all."
               : formatText("It lacks part of {0}, so its sum is wrong.", a   ? "B"
                                                                          : b ? "A"
                                                                              : "both"));
  }

  /// Cells of one size in all three.
  std::array<Rect, 3> placeOperands(const Rect &room, const View &view) const {
    constexpr double ruler = 32, heading = 38, gap = 16;
    const Indices &a = operands(view)[A].layout.shape(), &b = operands(view)[B].layout.shape();
    double cell = std::min({(room.width - 2 * ruler - gap) / (a[1] + b[1]),
                            (room.height - 2 * heading - gap) / (a[0] + b[0]), 36.0});
    auto side = [&](int64_t count) { return std::max(count * cell, 24.0); };
    double right = room.x + ruler + side(a[1]) + gap, below = room.y + heading + side(b[0]) + gap;
    return {Rect{room.x, below, ruler + side(a[1]), heading + side(a[0])},
            Rect{right, room.y, ruler + side(b[1]), heading + side(b[0])},
            Rect{right, below, ruler + side(b[1]), heading + side(a[0])}};
  }

  /// An element, and in the other matrices the row or column that it meets.
  static void markFocus(const PaintedGrid &painted, Part part, const Hit &focus, const Grid &grid) {
    int64_t row = focus.index[0], column = focus.index[1];
    if (focus.part == part)
      painted.mark(row, column);
    else if (focus.part == A)
      painted.mark(part == B ? column : row, 0, 1, grid.columns);
    else if (focus.part == B)
      painted.mark(0, part == A ? row : column, grid.rows, 1);
    else if (part == A)
      painted.mark(row, 0, 1, grid.columns);
    else
      painted.mark(0, column, grid.rows, 1);
  }

  DpasFigure figure;
};

PictureRegistration<DpasFigure, DpasPicture> registration;

} // namespace
} // namespace tilescope::viz
