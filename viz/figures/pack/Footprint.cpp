// How a packed operand follows a block through memory.
#include "viz/figures/pack/PackedOperand.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {

void PackedOperand::chooseFollowed(const PackFigure &figure) {
  followed = blockAt(followedLevel());
  if (followsWord())
    std::fill(followed.begin(), followed.end() - 1, 1);
  // What the result lacks is summed over.
  for (size_t d = 0; chain.packings.empty() && d < followed.size(); ++d)
    followed[d] = llvm::is_contained(figure.chains.back().dimensions, chain.dimensions[d])
                      ? 1
                      : foldings.front().shape[d];

  constexpr int64_t mostFollowed = 4096;
  for (int64_t &extent : followed)
    while (extent > 1 && llvm::product_of(followed) > mostFollowed) {
      extent = (extent + 1) / 2;
      followsPart = true;
    }

  for (const Footprint &footprint : footprintsOf(Indices(tiles.size(), 0)))
    stripLength = std::max(stripLength, *llvm::max_element(footprint.offsets) + 1);
  // Some of what lies around it is shown too, and a small tensor whole.
  stripLength = std::max<int64_t>(stripLength + stripLength / 8, 256);
  if (int64_t all = sizeAt(levels.size() - 1); all <= 2 * stripLength)
    stripLength = all;
}

Indices PackedOperand::followedCorner(llvm::ArrayRef<int64_t> element) const {
  Indices corner = *levels[followedLevel()].layout.firstOwnerOf(element);
  for (auto [index, extent] : llvm::zip(corner, followed))
    index -= index % extent;
  return corner;
}

Indices PackedOperand::firstFollowed(llvm::ArrayRef<int64_t> element) const {
  return *levels[followedLevel()].layout.elementAt(followedCorner(element));
}

std::string PackedOperand::followedName(size_t level, llvm::ArrayRef<int64_t> element) const {
  std::string part = followsPart ? "part of " : "";
  if (followsWord())
    return vnniFactor(chain) == 2 ? "the pair" : "the quad";
  if (!chain.packings.empty())
    return part + "block " + blockName(level, element);
  std::vector<std::string> indices;
  for (auto [index, extent] : llvm::zip(element, followed))
    indices.push_back(extent > 1 ? ":" : std::to_string(index));
  return part + name() + "[" + llvm::join(indices, ", ") + "]";
}

Footprint PackedOperand::footprintAt(size_t level,
                                     llvm::ArrayRef<std::optional<Indices>> positions) const {
  Footprint footprint;
  Indices taken, least{INT64_MAX, INT64_MAX}, most{0, 0};
  for (const std::optional<Indices> &position : positions) {
    footprint.offsets.push_back(position ? offsetIn(levels[level].layout, *position) : -1);
    if (!position)
      continue;
    taken.push_back(footprint.offsets.back());
    for (auto [low, high, index] : llvm::zip(least, most, cellAt(level, *position))) {
      low = std::min(low, index);
      high = std::max(high, index);
    }
  }
  int64_t rows = most[0] - least[0] + 1, columns = most[1] - least[1] + 1;
  if (rows * columns == std::ssize(taken))
    footprint.cells = {least[0], least[1], rows, columns};

  llvm::sort(taken);
  auto lineOf = [](__int128 bit) { return int64_t(bit / (8 * cacheLineBytes)); };
  for (auto [index, offset] : llvm::enumerate(taken)) {
    footprint.runs += index == 0 || taken[index - 1] + 1 != offset;
    __int128 firstBit = __int128(offset) * chain.elementBits;
    for (int64_t line = lineOf(firstBit);
         chain.elementBits && line <= lineOf(firstBit + chain.elementBits - 1); ++line)
      if (footprint.lines.empty() || footprint.lines.back() < line)
        footprint.lines.push_back(line);
  }
  return footprint;
}

const std::vector<Footprint> &PackedOperand::footprintsOf(llvm::ArrayRef<int64_t> element) const {
  Indices corner = followedCorner(element);
  if (std::exchange(lastFollowed, corner) == corner)
    return lastFootprints;

  const Layout &layout = levels[followedLevel()].layout;
  Folding box{layout.extents(), std::vector<bool>(corner.size())};
  for (auto [extent, most, first] : llvm::zip(box.shape, followed, corner))
    extent = std::min(most, extent - first);
  std::vector<std::optional<Indices>> positions, elements;
  for (int64_t i = 0; i < box.rows(); ++i) {
    Indices position = box.indexAt(i, 0);
    for (auto [index, first] : llvm::zip(position, corner))
      index += first;
    elements.push_back(layout.elementAt(position));
    positions.emplace_back(std::move(position));
  }

  lastFootprints = {footprintAt(0, elements)};
  for (size_t level = 1; level < levels.size(); ++level) {
    if (level > 1)
      for (std::optional<Indices> &position : positions)
        position = steps[level - 1].firstOwnerOf(*position);
    lastFootprints.push_back(footprintAt(level, positions));
  }
  return lastFootprints;
}

} // namespace tilescope::viz
