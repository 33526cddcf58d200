#include "viz/figures/pack/PackedOperand.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tilescope::viz {

std::string cellText(llvm::ArrayRef<int64_t> element) {
  return formatText("{0:$[,]}", llvm::make_range(element.begin(), element.end()));
}

int64_t offsetIn(const Layout &layout, llvm::ArrayRef<int64_t> position) {
  int64_t offset = 0;
  for (auto [axis, index] : llvm::zip(layout.axes(), position))
    offset = offset * axis.size() + index;
  return offset;
}

/// A length of line near to `wanted` that cuts no block in an odd place.
static int64_t lineLengthFor(const Indices &extents, int64_t wanted) {
  int64_t inner = 1, best = 1;
  auto consider = [&](int64_t length) {
    if (std::abs(std::log(double(length) / wanted)) <= std::abs(std::log(double(best) / wanted)))
      best = length;
  };
  for (int64_t extent : llvm::reverse(extents)) {
    for (int64_t divisor = 1; divisor <= std::min<int64_t>(extent, 4096); ++divisor)
      if (extent % divisor == 0) {
        consider(inner * divisor);
        consider(inner * (extent / divisor));
      }
    inner *= extent;
  }
  return best;
}

llvm::Expected<PackedOperand> PackedOperand::create(const PackFigure &figure,
                                                    const PackChain &chain, bool asMemory) {
  PackedOperand operand;
  operand.chain = chain;
  if (llvm::Error error = levelsOf(figure, chain).moveInto(operand.levels))
    return error;
  for (const PackedLevel &level : operand.levels)
    operand.foldings.push_back({level.layout.extents(), level.across});
  for (auto [packing, before] : llvm::zip(chain.packings, operand.foldings))
    operand.steps.push_back(llvm::cantFail(packedLayout(before.shape, packing, figure.vscale)));
  operand.asMemory = asMemory;
  // Lines are about as long as the rows of the widest operand.
  int64_t widest = 1;
  for (const PackChain &each : figure.chains)
    if (!each.dimensions.empty())
      widest = std::max(widest, figure.dimensions[each.dimensions.back()].size);
  for (size_t level = 1; asMemory && level < operand.levels.size(); ++level) {
    int64_t length = lineLengthFor(operand.foldings[level].shape, widest);
    operand.foldings[level] = Folding::plain({operand.sizeAt(level) / length, length});
  }

  size_t rank = chain.dimensions.size();
  operand.tiles.assign(rank, 0);
  if (!chain.packings.empty())
    for (auto [place, tile] : llvm::enumerate(chain.packings.front().tiles))
      operand.tiles[tile.dimension] = operand.levels[1].block[rank + place];
  operand.stripedDimension =
      vnniFactor(chain) ? originsOf(chain).back() : std::max<size_t>(rank, 2) - 2;

  operand.chooseFollowed(figure);

  operand.holder = figure.holder;
  operand.broadcast = chain.role == "A" && figure.holder != Holder::AmxTile;
  if (figure.holder != Holder::None)
    operand.loaded = llvm::expectedToOptional(
        loadedLayout(operand.levels.back(), chain.elementBits, figure.holder, operand.broadcast));
  return operand;
}

std::optional<Indices> PackedOperand::elementAt(size_t level, int64_t row, int64_t column) const {
  if (asMemory)
    return elementAtOffset(level, row * foldings[level].columns() + column);
  return levels[level].layout.elementAt(foldings[level].indexAt(row, column));
}

std::optional<Indices> PackedOperand::elementAtOffset(size_t level, int64_t offset) const {
  Indices position = levels[level].layout.extents();
  for (int64_t &index : llvm::reverse(position)) {
    int64_t extent = index;
    index = offset % extent;
    offset /= extent;
  }
  return levels[level].layout.elementAt(position);
}

int64_t PackedOperand::offsetOf(size_t level, llvm::ArrayRef<int64_t> element) const {
  return offsetIn(levels[level].layout, *levels[level].layout.firstOwnerOf(element));
}

Indices PackedOperand::cellAt(size_t level, llvm::ArrayRef<int64_t> position) const {
  if (!asMemory)
    return foldings[level].cellOf(position);
  int64_t offset = offsetIn(levels[level].layout, position), length = foldings[level].columns();
  return {offset / length, offset % length};
}

Indices PackedOperand::cellOf(size_t level, llvm::ArrayRef<int64_t> element) const {
  return cellAt(level, *levels[level].layout.firstOwnerOf(element));
}

std::optional<Indices> PackedOperand::heldAt(int64_t load, int64_t row, int64_t column) const {
  return loaded->elementAt({load, row, column / fields(), column % fields()});
}

Indices PackedOperand::blockAt(size_t level) const {
  Indices block = levels[level].layout.extents();
  for (size_t place = 0; place < tiles.size(); ++place)
    if (!spansWhole(level ? chain.packings.front().outerOrder[place] : place))
      block[place] = level ? 1 : std::max<int64_t>(tiles[place], 1);
  return block;
}

Grid::Blocks PackedOperand::blocksAt(size_t level) const {
  if (!asMemory || level == 0)
    return foldings[level].blocksOf(blockAt(level));
  // In address order, only as much of a block as lies in one piece is a rectangle.
  Indices extents = levels[level].layout.extents();
  Folding memory{extents, std::vector<bool>(extents.size())};
  int64_t piece = memory.blocksOf(blockAt(level)).rows, length = foldings[level].columns();
  return {std::max<int64_t>(piece / length, 1), std::min(piece, length)};
}

std::string PackedOperand::blockName(size_t level, llvm::ArrayRef<int64_t> element) const {
  std::vector<uint32_t> order = chain.packings.front().outerOrder;
  if (level == 0)
    llvm::sort(order);
  std::vector<std::string> parts;
  for (uint32_t d : order)
    parts.push_back(spansWhole(d) ? ":"
                                  : std::to_string(element[d] / std::max<int64_t>(tiles[d], 1)));
  return "(" + llvm::join(parts, ",") + ")";
}

std::vector<std::optional<Indices>> PackedOperand::wordOf(llvm::ArrayRef<int64_t> element) const {
  const Layout &layout = levels.back().layout;
  Indices position = *layout.firstOwnerOf(element);
  std::vector<std::optional<Indices>> word;
  for (int64_t field = 0; field < vnniFactor(chain); ++field) {
    position.back() = field;
    word.push_back(layout.elementAt(position));
  }
  return word;
}

int64_t PackedOperand::colorRun(size_t dimension, int64_t span) const {
  if (!tiles[dimension])
    return spansWhole(dimension) ? INT64_MAX : span;
  int64_t tile = tiles[dimension];
  return span == 1 ? tile : tile * llvm::PowerOf2Ceil(llvm::divideCeil(4 * span, tile));
}

bool PackedOperand::groupsBlocks(int64_t span) const {
  return llvm::any_of(llvm::enumerate(tiles), [&](const auto &tile) {
    return tile.value() && colorRun(tile.index(), span) > tile.value();
  });
}

Color PackedOperand::colorOf(llvm::ArrayRef<int64_t> element, int64_t span) const {
  int64_t key = 0;
  // Odd weights that differ keep neighbouring blocks apart in every direction.
  for (size_t d = 0; d < element.size(); ++d)
    key += element[d] / colorRun(d, span) % Color::seriesCount * (2 * (element.size() - d) - 1);
  return chain.role.empty() ? Color::block(key) : Color::operand(chain.role[0] - 'A', key);
}

bool PackedOperand::hasPadding() const { return sizeAt(levels.size() - 1) > sizeAt(0); }

std::string PackedOperand::loadText(llvm::ArrayRef<int64_t> element) const {
  Indices at = *loaded->firstOwnerOf(element);
  int64_t bytes = chain.elementBits / 8;
  auto range = [&](int64_t first) {
    return bytes == 1 ? formatText("byte {0}", first)
                      : formatText("bytes {0}–{1}", first, first + bytes - 1);
  };
  if (holder == Holder::AmxTile)
    return formatText("tile row {0}, {1}", at[1], range((at[2] * fields() + at[3]) * bytes));
  return formatText("{0} {1}, {2}", holder == Holder::Zmm ? "zmm" : "ymm",
                    broadcast ? "every lane" : formatText("lane {0}", at[2]), range(at[3] * bytes));
}

std::vector<std::string> PackedOperand::trail(llvm::ArrayRef<int64_t> element) const {
  std::vector<std::string> lines{name() + indicesText(element)};
  for (auto [packing, level] : llvm::zip(chain.packings, llvm::drop_begin(levels))) {
    Indices position = *level.layout.firstOwnerOf(element);
    auto outer = llvm::ArrayRef(position).drop_back(packing.tiles.size());
    auto inner = llvm::ArrayRef(position).take_back(packing.tiles.size());
    std::string where = formatText("block {0}, at {1}", indicesText(outer), indicesText(inner));
    if (int64_t factor = vnniFactor(chain); factor && &level == &levels.back())
      where = formatText("{0} {1} of a VNNI {2}", factor == 2 ? "half" : "byte", position.back(),
                         factor == 2 ? "pair" : "quad");
    lines.push_back(formatText("{0}{1}: {2}", level.name, indicesText(position), where));
  }
  if (loaded)
    lines.push_back(loadText(element));
  return lines;
}

} // namespace tilescope::viz
