// A, B and C of a block's product: the whole by warps, or its first corner by lanes.
#include "core/base/Error.h"
#include "core/model/figures/ThreadFigures.h"
#include "viz/figures/OwnedProduct.h"
#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

enum Part { A, B, C };

class BlockDotPicture : public Picture {
public:
  explicit BlockDotPicture(BlockDotFigure data) : operands(std::move(data.operands)) {
    Indices window = laneWindow(operands[C]);
    int64_t depth = operands[A].shape()[1];
    corner = {window[0], window[1],
              inRegisters(A) ? laneWindow(operands[A])[1] : std::min<int64_t>(depth, 16)};
  }

  std::vector<Control> controls() const override {
    return {Control::choice("level", "Show", {"warps", "lanes"}),
            isolationControl("warp", std::min<int64_t>(countOn(operands[C], "warp"), 1024)),
            isolationControl("lane", std::min<int64_t>(countOn(operands[C], "lane"), 1024))};
  }

  std::optional<Layout> layout(const View &) override { return operands[C]; }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return operands[C].contains(element) ? std::optional(Hit{C, element.vec()}) : std::nullopt;
  }

  void draw(Scene &scene, const View &view) override {
    std::string axis = axisOf(view);
    auto [m, n, k] = sizesOf(view);
    std::array<Grid, 3> grids;
    for (auto [part, grid] : llvm::enumerate(grids)) {
      grid = ownerGrid(operands[part], axis, isolatedOn(view, axis));
      grid.rows = part == B ? k : m;
      grid.columns = part == A ? k : n;
      grid.subtitle = !inRegisters(part) ? ", shared memory" : grid.shared ? ", copied" : "";
      if (!inRegisters(part))
        grid.fill = [part](int64_t, int64_t, int64_t) { return Color::operand(part).faded(0.3); };
    }
    drawOwnedProduct(scene, view, caption(view), grids, needsOf(view));
  }

  Hint explain(const Hit &hit, const View &) override {
    const Layout &layout = operands[hit.part];
    if (!layout.contains(hit.index))
      return {};
    Hint hint{formatText("{0}{1} is {2}", "ABC"[hit.part], indicesText(hit.index),
                         inRegisters(hit.part) ? "in" : "in shared memory, at")};
    for (auto [index, axis] : llvm::enumerate(layout.axes()))
      hint.text += (index ? ", " : " ") + ownersInWords(layout, axis.name, hit.index);
    if (hit.part == C)
      hint.text +=
          formatText("\nIt sums row {0} of A times column {1} of B.", hit.index[0], hit.index[1]);
    return hint;
  }

  void click(const Hit &hit, View &view) override {
    if (inRegisters(hit.part))
      isolateNext(view, axisOf(view), idsOf(operands[hit.part], axisOf(view), hit.index));
  }

private:
  bool inRegisters(size_t part) const { return operands[part].axisNamed("lane").has_value(); }
  static std::string axisOf(const View &view) { return view["level"] ? "lane" : "warp"; }

  /// M, N and K of what is shown.
  std::array<int64_t, 3> sizesOf(const View &view) const {
    const Indices &c = operands[C].shape();
    return view["level"] ? corner : std::array{c[0], c[1], operands[A].shape()[1]};
  }

  ProductNeeds needsOf(const View &view) const {
    constexpr int64_t mostRegisters = 4096;
    std::optional<int64_t> owner = isolatedOn(view, axisOf(view));
    if (!owner)
      return {};
    const Layout &c = operands[C];
    auto [m, n, k] = sizesOf(view);
    std::array<std::set<int64_t>, 2> held;
    Indices position(c.axes().size(), 0);
    int64_t &warp = position.end()[-3], &lane = position.end()[-2], &reg = position.back();
    bool byLane = view["level"];
    warp = byLane ? 0 : *owner;
    for (lane = byLane ? *owner : 0; lane < (byLane ? *owner + 1 : countOn(c, "lane")); ++lane)
      for (reg = 0; reg < std::min(countOn(c, "register"), mostRegisters); ++reg)
        if (std::optional<Indices> at = c.elementAt(position); at && (*at)[0] < m && (*at)[1] < n) {
          held[0].insert((*at)[0]);
          held[1].insert((*at)[1]);
        }
    return {runsOf(held[0]), runsOf(held[1])};
  }

  static std::set<std::pair<int64_t, int64_t>> runsOf(const std::set<int64_t> &indices) {
    std::set<std::pair<int64_t, int64_t>> runs;
    for (int64_t first : indices) {
      int64_t count = 0;
      while (!indices.contains(first - 1) && indices.contains(first + count))
        ++count;
      if (count)
        runs.emplace(first, count);
    }
    return runs;
  }

  static std::string caption(const View &view) {
    std::string axis = axisOf(view);
    if (std::optional<int64_t> owner = isolatedOn(view, axis))
      return formatText("For its part of C, {0} {1} needs the ringed rows of A and columns of B.",
                        axis, *owner);
    return formatText("{0} the {1}s that hold each element. Click a {1} to see what it needs.",
                      view["level"] ? "The first corner, by" : "By", axis);
  }

  std::vector<Layout> operands;
  std::array<int64_t, 3> corner;
};

PictureRegistration<BlockDotFigure, BlockDotPicture> registration;

} // namespace
} // namespace tilescope::viz
