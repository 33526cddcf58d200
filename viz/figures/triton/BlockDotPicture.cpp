// A, B and C of a block's product: the whole by warps, or its first corner by lanes. Of a batch
// of products, one is shown at a time.
#include "core/base/Error.h"
#include "core/model/figures/ThreadFigures.h"
#include "viz/figures/OwnedProduct.h"
#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

enum Part { A, B, C };

/// The last two of `indices`, which are those of a row and a column.
Indices inMatrix(llvm::ArrayRef<int64_t> indices) { return indices.take_back(2); }

class BlockDotPicture : public Picture {
public:
  explicit BlockDotPicture(BlockDotFigure data) : operands(std::move(data.operands)) {
    Indices window = inMatrix(laneWindow(operands[C]));
    int64_t depth = operands[A].shape().back();
    corner = {window[0], window[1],
              inRegisters(A) ? laneWindow(operands[A]).back() : std::min<int64_t>(depth, 16)};
  }

  std::vector<Control> controls() const override {
    std::vector<Control> result{
        Control::choice("level", "Show", {"warps", "lanes"}),
        isolationControl("warp", std::min<int64_t>(countOn(operands[C], "warp"), 1024)),
        isolationControl("lane", std::min<int64_t>(countOn(operands[C], "lane"), 1024))};
    if (int64_t last = operands[C].shape().front() - 1; isBatched() && last > 0)
      result.push_back({"batch", "Batch", Control::Slider, 0, 0, last});
    return result;
  }

  std::optional<Layout> layout(const View &) override { return operands[C]; }

  /// A hit's index is a row and a column, and then the batch where that is not the one shown.
  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    if (!operands[C].contains(element))
      return std::nullopt;
    Hit hit{C, inMatrix(element)};
    llvm::append_range(hit.index, element.drop_back(2));
    return hit;
  }

  void draw(Scene &scene, const View &view) override {
    std::string axis = axisOf(view);
    auto [m, n, k] = sizesOf(view);
    std::array<Grid, 3> grids;
    for (auto [part, grid] : llvm::enumerate(grids)) {
      const Layout &layout = operands[part];
      grid = shiftedGrid(ownerGrid(layout, axis, isolatedOn(view, axis)),
                         [above = view["batch"] * inMatrix(layout.shape())[0]](
                             int64_t row, int64_t column) { return Indices{above + row, column}; });
      grid.rows = part == B ? k : m;
      grid.columns = part == A ? k : n;
      grid.subtitle = !inRegisters(part) ? ", shared memory" : grid.shared ? ", copied" : "";
      if (!inRegisters(part))
        grid.fill = [part](int64_t, int64_t, int64_t) { return Color::operand(part).faded(0.3); };
    }
    drawOwnedProduct(scene, view, caption(view), grids, needsOf(view));
  }

  Hint explain(const Hit &hit, const View &view) override {
    const Layout &layout = operands[hit.part];
    Indices element = elementOf(hit, view);
    if (!layout.contains(element))
      return {};
    Hint hint{formatText("{0}{1} is {2}", "ABC"[hit.part], indicesText(element),
                         inRegisters(hit.part) ? "in" : "in shared memory, at")};
    for (auto [index, axis] : llvm::enumerate(layout.axes()))
      hint.text += (index ? ", " : " ") + ownersInWords(layout, axis.name, element);
    if (hit.part == C)
      hint.text +=
          formatText("\nIt sums row {0} of A times column {1} of B.", hit.index[0], hit.index[1]);
    return hint;
  }

  void click(const Hit &hit, View &view) override {
    if (inRegisters(hit.part))
      isolateNext(view, axisOf(view),
                  idsOf(operands[hit.part], axisOf(view), elementOf(hit, view)));
  }

private:
  bool isBatched() const { return operands[C].shape().size() == 3; }
  bool inRegisters(size_t part) const { return operands[part].axisNamed("lane").has_value(); }
  static std::string axisOf(const View &view) { return view["level"] ? "lane" : "warp"; }

  Indices elementOf(const Hit &hit, const View &view) const {
    if (!isBatched())
      return hit.index;
    return {hit.index.size() > 2 ? hit.index[2] : view["batch"], hit.index[0], hit.index[1]};
  }

  /// M, N and K of what is shown.
  std::array<int64_t, 3> sizesOf(const View &view) const {
    Indices c = inMatrix(operands[C].shape());
    return view["level"] ? corner : std::array{c[0], c[1], operands[A].shape().back()};
  }

  ProductNeeds needsOf(const View &view) const {
    std::optional<int64_t> owner = isolatedOn(view, axisOf(view));
    if (!owner)
      return {};
    auto [m, n, k] = sizesOf(view);
    Indices block = inMatrix(operands[C].blockOf(axisOf(view)));
    std::set<int64_t> rows, columns;
    for (int64_t row = 0; row < m; row += block[0])
      for (int64_t column = 0; column < n; column += block[1])
        if (llvm::is_contained(
                idsOf(operands[C], axisOf(view), elementOf({C, {row, column}}, view)), *owner)) {
          rows.insert(row);
          columns.insert(column);
        }
    return {runsOf(rows, std::min(block[0], m)), runsOf(columns, std::min(block[1], n))};
  }

  /// Joins the blocks of `length` that start at `starts` where they touch.
  static std::set<std::pair<int64_t, int64_t>> runsOf(const std::set<int64_t> &starts,
                                                      int64_t length) {
    std::set<std::pair<int64_t, int64_t>> runs;
    for (int64_t first : starts) {
      int64_t count = 0;
      while (!starts.contains(first - length) && starts.contains(first + count))
        count += length;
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
    return formatText("{0} the {1}s that hold each element. Choose a {1} to see what it needs.",
                      view["level"] ? "The first corner, by" : "By", axis);
  }

  std::vector<Layout> operands;
  std::array<int64_t, 3> corner;
};

PictureRegistration<BlockDotFigure, BlockDotPicture> registration;

} // namespace
} // namespace tilescope::viz
