#include "core/model/figures/Packing.h"

#include "core/base/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace tilescope {

static int64_t sizeOf(const Packing::Tile &tile, int64_t vscale) {
  return tile.size * (tile.scalable ? vscale : 1);
}

llvm::Expected<Layout> packedLayout(const Indices &shape, const Packing &packing, int64_t vscale) {
  Indices tileOf(shape.size(), 1);
  for (const Packing::Tile &tile : packing.tiles) {
    if (tile.size < 1 || tile.size > largestTile)
      return makeError("a tile cannot have size {0}", tile.size);
    tileOf[tile.dimension] = sizeOf(tile, vscale);
  }
  std::vector<Axis> axes;
  for (auto [place, d] : llvm::enumerate(packing.outerOrder))
    axes.push_back({formatText("outer{0}", place),
                    {{llvm::divideCeilSigned(shape[d], tileOf[d]), d, tileOf[d]}}});
  for (auto [place, tile] : llvm::enumerate(packing.tiles))
    axes.push_back({formatText("inner{0}", place), {{tileOf[tile.dimension], tile.dimension, 1}}});
  return Layout::create(shape, std::move(axes));
}

std::vector<uint32_t> originsOf(const PackChain &chain) {
  auto origins = llvm::to_vector(llvm::seq<uint32_t>(chain.dimensions.size()));
  for (const Packing &packing : chain.packings) {
    auto before = std::exchange(origins, {});
    for (uint32_t dimension : packing.outerOrder)
      origins.push_back(before[dimension]);
    for (const Packing::Tile &tile : packing.tiles)
      origins.push_back(before[tile.dimension]);
  }
  return {origins.begin(), origins.end()};
}

static llvm::Expected<PackedLevel> unpackedLevel(const PackFigure &figure, const PackChain &chain) {
  PackedLevel level{chain.name};
  std::vector<Axis> axes;
  for (auto [place, dimension] : llvm::enumerate(chain.dimensions)) {
    level.block.push_back(figure.dimensions[dimension].size);
    level.across.push_back(place + 1 == chain.dimensions.size());
    axes.push_back({formatText("index{0}", place), {{level.block.back(), uint32_t(place), 1}}});
  }
  if (llvm::Error error = Layout::create(level.block, axes).moveInto(level.layout))
    return error;
  return level;
}

/// Blocks trade places as the outer order says, so that a transpose shows. A dimension that is not
/// tiled keeps its direction, so that a panel keeps its shape.
static std::vector<bool> outerDirections(const Packing &packing, const std::vector<bool> &across) {
  auto tiled = [&](uint32_t dimension) {
    return packing.tiles.empty() || llvm::any_of(packing.tiles, [&](const Packing::Tile &tile) {
             return tile.dimension == dimension;
           });
  };
  auto places = llvm::make_filter_range(llvm::seq<uint32_t>(across.size()), tiled);
  auto next = places.begin();
  std::vector<bool> directions;
  directions.reserve(across.size());
  for (uint32_t dimension : packing.outerOrder)
    directions.push_back(across[tiled(dimension) ? *next++ : dimension]);
  return directions;
}

llvm::Expected<std::vector<PackedLevel>> levelsOf(const PackFigure &figure,
                                                  const PackChain &chain) {
  std::vector<PackedLevel> levels(1);
  if (llvm::Error error = unpackedLevel(figure, chain).moveInto(levels.front()))
    return error;
  for (const Packing &packing : chain.packings) {
    const PackedLevel &before = levels.back();
    PackedLevel level{packing.name,
                      {},
                      outerDirections(packing, before.across),
                      Indices(before.across.size(), 1)};
    if (llvm::Error error =
            packedLayout(before.layout.extents(), packing, figure.vscale).moveInto(level.layout))
      return error;
    if (levels.size() > 1)
      level.layout = llvm::cantFail(before.layout.then(level.layout));
    for (const Packing::Tile &tile : packing.tiles) {
      level.across.push_back(&tile == &packing.tiles.back());
      level.block.push_back(sizeOf(tile, figure.vscale));
    }
    levels.push_back(std::move(level));
  }
  return levels;
}

int64_t vnniFactor(const PackChain &chain) {
  if (chain.packings.empty() || chain.packings.back().tiles.empty())
    return 0;
  const Packing::Tile &last = chain.packings.back().tiles.back();
  bool fillsWord = (last.size == 2 || last.size == 4) && last.size * chain.elementBits == 32;
  return fillsWord && !last.scalable ? last.size : 0;
}

int64_t holderRows(Holder holder) { return holder == Holder::AmxTile ? 16 : 1; }
int64_t holderBytes(Holder holder) { return holder == Holder::Ymm ? 32 : 64; }

llvm::Expected<Layout> loadedLayout(const PackedLevel &level, uint32_t elementBits, Holder holder,
                                    bool broadcast) {
  if (!llvm::is_contained({8U, 16U, 32U, 64U}, elementBits))
    return makeError("registers are drawn for elements of 8 to 64 bits");
  Indices shape = level.layout.extents();
  // The tensor as blocks of rows, where a row is the trailing dimensions that run across.
  size_t rowStart = shape.size();
  while (rowStart > 0 && level.across[rowStart - 1])
    --rowStart;
  std::vector<Axis> flat{{"block"}, {"row"}, {"column"}};
  for (auto [d, extent] : llvm::enumerate(shape))
    flat[d >= rowStart ? 2 : d + 1 == rowStart].digits.push_back({extent, uint32_t(d), 1});
  llvm::Expected<Layout> rows = Layout::create(shape, flat);
  if (!rows)
    return rows.takeError();

  Indices sizes = rows->extents();
  int64_t fields = std::max(32 / elementBits, 1U), height = holderRows(holder);
  int64_t lanes = holderBytes(holder) * 8 / (fields * elementBits);
  int64_t width = broadcast ? fields : fields * lanes;
  llvm::Expected<Layout> loads =
      Layout::create(sizes, {{"load",
                              {{sizes[0], 0, 1},
                               {llvm::divideCeilSigned(sizes[1], height), 1, height},
                               {llvm::divideCeilSigned(sizes[2], width), 2, width}}},
                             {"row", {{height, 1, 1}}},
                             {"lane", {broadcast ? Digit::copies(lanes) : Digit{lanes, 2, fields}}},
                             {"field", {{fields, 2, 1}}}});
  if (!loads)
    return loads.takeError();
  return llvm::cantFail(level.layout.then(*rows)).then(*loads);
}

} // namespace tilescope
