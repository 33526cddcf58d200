#include "viz/figures/pack/PackControls.h"

#include "core/model/figures/Packing.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

/// A control and what its value does to a figure.
struct Knob {
  Control control;
  std::function<void(PackFigure &, int64_t)> apply;
  bool fixedByIr = true;
};

/// An operand that is only cut into VNNI words has no blocks to change.
bool hasBlocks(const PackChain &chain) {
  bool onlyWords = !chain.role.empty() && vnniFactor(chain) && chain.packings.size() == 1 &&
                   chain.packings.front().tiles.size() == 1;
  return !chain.packings.empty() && !onlyWords;
}

/// The tiles along one of the figure's dimensions, in each chain's first packing.
template <class Figure>
auto tilesAlong(Figure &figure, uint32_t dimension) {
  std::vector<decltype(figure.chains.front().packings.front().tiles.data())> tiles;
  for (auto &chain : figure.chains)
    if (hasBlocks(chain))
      for (auto &tile : chain.packings.front().tiles)
        if (chain.dimensions[tile.dimension] == dimension)
          tiles.push_back(&tile);
  return tiles;
}

/// Keeps the second packing on the same data when the first swaps dimensions `low` and `low + 1`.
void followSwap(PackChain &chain, uint32_t low) {
  if (chain.packings.size() > 1)
    for (Packing::Tile &tile : chain.packings[1].tiles)
      if (tile.dimension == low || tile.dimension == low + 1)
        tile.dimension = 2 * low + 1 - tile.dimension;
}

void addSizeKnobs(const PackFigure &figure, std::vector<Knob> &knobs) {
  for (auto [d, dimension] : llvm::enumerate(figure.dimensions))
    if (dimension.dynamic)
      knobs.push_back({{"size-" + dimension.name, "Size " + dimension.name, Control::Number,
                        dimension.size, 1, largestTile},
                       [d = d](PackFigure &to, int64_t size) { to.dimensions[d].size = size; },
                       false});
  for (auto [d, dimension] : llvm::enumerate(figure.dimensions))
    if (auto tiles = tilesAlong(figure, d); !tiles.empty())
      knobs.push_back({{"tile-" + dimension.name,
                        "Tile " + dimension.name + (tiles.front()->scalable ? " (× vscale)" : ""),
                        Control::Number, tiles.front()->size, 1, largestTile},
                       [d = d](PackFigure &to, int64_t size) {
                         for (Packing::Tile *tile : tilesAlong(to, d))
                           tile->size = size;
                       },
                       !tiles.front()->dynamic});
}

void addTransposeKnobs(const PackChain &chain, size_t index, std::vector<Knob> &knobs) {
  if (!hasBlocks(chain) || chain.role == "C")
    return;
  auto toggle = [&](const std::string &part, bool initial) {
    bool lone = chain.role.empty();
    return Control{
        "transpose-" + part + (lone ? "" : "-" + chain.role),
        (knobs.empty() || knobs.back().control.kind != Control::Toggle ? "Transpose " : "") +
            (lone ? part : chain.role + " " + part),
        Control::Toggle, initial};
  };
  const Packing &first = chain.packings.front();
  size_t rank = first.outerOrder.size(), count = first.tiles.size();
  if (rank >= 2)
    knobs.push_back({toggle("outer", first.outerOrder[rank - 2] > first.outerOrder[rank - 1]),
                     [=](PackFigure &to, int64_t) {
                       std::vector<uint32_t> &order = to.chains[index].packings.front().outerOrder;
                       std::swap(order[rank - 2], order[rank - 1]);
                       followSwap(to.chains[index], rank - 2);
                     }});
  if (count >= 2)
    knobs.push_back(
        {toggle("inner", first.tiles[count - 2].dimension > first.tiles[count - 1].dimension),
         [=](PackFigure &to, int64_t) {
           std::vector<Packing::Tile> &tiles = to.chains[index].packings.front().tiles;
           std::swap(tiles[count - 2], tiles[count - 1]);
           followSwap(to.chains[index], rank + count - 2);
         }});
}

std::vector<Knob> knobsOf(const PackFigure &figure) {
  std::vector<Knob> knobs;
  bool scalable = false, packed = false;
  for (const PackChain &chain : figure.chains)
    for (const Packing &packing : chain.packings) {
      packed = true;
      scalable |= llvm::any_of(packing.tiles, [](const Packing::Tile &t) { return t.scalable; });
    }
  if (scalable)
    knobs.push_back({{"vscale", "vscale", Control::Slider, figure.vscale, 1, 16},
                     [](PackFigure &to, int64_t vscale) { to.vscale = vscale; },
                     false});
  addSizeKnobs(figure, knobs);
  for (auto [index, chain] : llvm::enumerate(figure.chains))
    addTransposeKnobs(chain, index, knobs);
  if (packed)
    knobs.push_back(
        {Control::choice("load", "Load into", {"nothing", "ymm", "zmm", "AMX tiles"},
                         static_cast<int64_t>(figure.holder)),
         [](PackFigure &to, int64_t choice) { to.holder = static_cast<Holder>(choice); }, false});
  return knobs;
}

} // namespace

std::vector<Control> packControls(const PackFigure &figure) {
  std::vector<Control> controls;
  for (Knob &knob : knobsOf(figure))
    controls.push_back(std::move(knob.control));
  if (llvm::any_of(figure.chains, [](const PackChain &chain) { return !chain.packings.empty(); })) {
    controls.push_back(Control::choice("as", "Draw as", {"memory", "blocks"}));
    controls.push_back({"move", "Move the cells", Control::Slider, movesToPack, 0, movesToPack});
  }
  return controls;
}

AdjustedPack adjustPack(const PackFigure &figure, const View &view) {
  AdjustedPack adjusted{figure};
  for (const Knob &knob : knobsOf(figure))
    if (int64_t value = view[knob.control.name]; value != knob.control.initial) {
      knob.apply(adjusted.figure, value);
      adjusted.whatIf |= knob.fixedByIr;
    }
  return adjusted;
}

} // namespace tilescope::viz
