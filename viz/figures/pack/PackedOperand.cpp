#include "viz/figures/pack/PackedOperand.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tilescope::viz {

std::string cellText(llvm::ArrayRef<int64_t> element) {
  return formatText("{0:$[,]}", llvm::make_range(element.begin(), element.end()));
}

llvm::Expected<PackedOperand> PackedOperand::create(const PackFigure &figure,
                                                    const PackChain &chain) {
  PackedOperand operand;
  operand.chain = chain;
  if (llvm::Error error = levelsOf(figure, chain).moveInto(operand.levels))
    return error;
  for (const PackedLevel &level : operand.levels)
    operand.foldings.push_back({level.layout.extents(), level.across});

  size_t rank = chain.dimensions.size();
  operand.tiles.assign(rank, 0);
  if (!chain.packings.empty())
    for (auto [place, tile] : llvm::enumerate(chain.packings.front().tiles))
      operand.tiles[tile.dimension] = operand.levels[1].block[rank + place];
  operand.stripedDimension =
      vnniFactor(chain) ? originsOf(chain).back() : std::max<size_t>(rank, 2) - 2;

  operand.holder = figure.holder;
  operand.broadcast = chain.role == "A" && figure.holder != Holder::AmxTile;
  if (figure.holder != Holder::None)
    operand.loaded = llvm::expectedToOptional(
        loadedLayout(operand.levels.back(), chain.elementBits, figure.holder, operand.broadcast));
  return operand;
}

std::optional<Indices> PackedOperand::elementAt(size_t level, int64_t row, int64_t column) const {
  return levels[level].layout.elementAt(foldings[level].indexAt(row, column));
}

Indices PackedOperand::cellOf(size_t level, llvm::ArrayRef<int64_t> element) const {
  return foldings[level].cellOf(*levels[level].layout.firstOwnerOf(element));
}

std::optional<Indices> PackedOperand::heldAt(int64_t load, int64_t row, int64_t column) const {
  return loaded->elementAt({load, row, column / fields(), column % fields()});
}

Indices PackedOperand::blockAt(size_t level) const {
  Indices block = foldings[level].shape;
  for (size_t place = 0; place < tiles.size(); ++place)
    if (!spansWhole(level ? chain.packings.front().outerOrder[place] : place))
      block[place] = level ? 1 : std::max<int64_t>(tiles[place], 1);
  return block;
}

std::string PackedOperand::blockName(llvm::ArrayRef<int64_t> element) const {
  std::vector<std::string> parts;
  for (uint32_t d : chain.packings.front().outerOrder)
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
  int64_t key = chain.role == "B" ? 3 : chain.role == "C" ? 2 : 0;
  // Odd weights that differ keep neighbouring blocks apart in every direction.
  for (size_t d = 0; d < element.size(); ++d)
    key += element[d] / colorRun(d, span) % Color::seriesCount * (2 * (element.size() - d) - 1);
  bool pale = span == 1 && !element.empty() && element[stripedDimension] % 2;
  return Color::series(key).faded(pale ? 0.76 : 1);
}

bool PackedOperand::hasPadding() const {
  return foldings.back().rows() * foldings.back().columns() >
         foldings.front().rows() * foldings.front().columns();
}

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
