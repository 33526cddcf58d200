// A tensor at each level of its packing, or the three operands of a contraction at each of theirs.
#include "viz/figures/pack/PackPainter.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

using Spot = PackedFigure::Spot;

class PackPicture : public Picture {
public:
  explicit PackPicture(PackFigure figure) : original(std::move(figure)) {}

  std::vector<Control> controls() const override { return packControls(original); }

  std::optional<Layout> layout(const View &view) override {
    return prepare(view) ? std::optional(operands.back().levels.back().layout) : std::nullopt;
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) override {
    if (!prepare(view) || !operands.back().levels.front().layout.contains(element))
      return std::nullopt;
    return Hit{partOf(operands.size() - 1, 0), operands.back().cellOf(0, element)};
  }

  /// A lens, a strip or a holder shows other elements as the focus moves, so the element itself is
  /// pinned.
  void click(const Hit &hit, View &view) override {
    if (std::optional<Spot> spot = prepare(view) ? figure.spotOf(hit, view) : std::nullopt)
      Picture::click({partOf(spot->operand, 0), operands[spot->operand].cellOf(0, spot->element)},
                     view);
  }

  Hint explain(const Hit &hit, const View &view) override {
    std::optional<Spot> spot = prepare(view) ? figure.spotOf(hit, view) : std::nullopt;
    if (!spot)
      return {"Padding"};
    Hint hint{llvm::join(operands[spot->operand].trail(spot->element), "\n")};
    if (operands.size() > 1)
      hint.text += "\n" + figure.feedText(*spot);
    if (spot->operand + 1 == operands.size())
      hint.element = spot->element;
    for (auto [index, operand] : llvm::enumerate(operands))
      for (size_t level = 0; level < operand.levels.size(); ++level)
        hint.counterparts.push_back(
            {partOf(index, level), operand.cellOf(level, figure.firstLinked(spot, index))});
    return hint;
  }

  void draw(Scene &scene, const View &view) override {
    if (!prepare(view)) {
      scene.paragraph({}, scene.room.width, problem, {Color::Danger});
      return;
    }
    paintPacking(scene, view, figure);
  }

private:
  static int partOf(size_t operand, size_t level) { return PackPart{operand, level}.number(); }

  bool prepare(const View &view) {
    if (std::exchange(settings, view.settings) == view.settings)
      return problem.empty();
    figure.adjusted = adjustPack(original, view);
    operands.clear();
    problem.clear();
    for (const PackChain &chain : figure.adjusted.figure.chains)
      if (llvm::Error error = PackedOperand::create(figure.adjusted.figure, chain, view["as"] == 0)
                                  .moveInto(operands.emplace_back()))
        problem = llvm::toString(std::move(error));
    return problem.empty();
  }

  PackFigure original;
  std::optional<decltype(View::settings)> settings;
  PackedFigure figure;
  std::vector<PackedOperand> &operands = figure.operands;
  std::string problem;
};

PictureRegistration<PackFigure, PackPicture> registration;

Registered<PlaygroundExample> blocks({"Pack: blocks with padding",
                                      "inner_dims_pos = [0, 1] inner_tiles = [8, 4]", "20x14"});
Registered<PlaygroundExample> small({"Pack: small enough to follow each cell",
                                     "inner_dims_pos = [0, 1] inner_tiles = [4, 4]", "8x8"});
Registered<PlaygroundExample> vnni({"Pack: blocks, then VNNI pairs",
                                    "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles "
                                    "= [8, 16]; inner_dims_pos = [2] inner_tiles = [2] : bf16",
                                    "16x32"});
Registered<PlaygroundExample> large({"Pack: many runs become one",
                                     "inner_dims_pos = [0, 1] inner_tiles = [32, 32] : bf16",
                                     "96x256"});
Registered<PlaygroundExample> scalable({"Pack: scalable tiles",
                                        "inner_dims_pos = [0, 1] inner_tiles = [[2], 4]", "30x16"});

} // namespace
} // namespace tilescope::viz
