#pragma once

#include "core/model/figures/Packing.h"
#include "viz/LayoutGrid.h"

namespace tilescope::viz {

/// `3,17`.
std::string cellText(llvm::ArrayRef<int64_t> element);

/// Where a position lies in memory, in elements.
int64_t offsetIn(const Layout &layout, llvm::ArrayRef<int64_t> position);

/// Where some elements lie in one tensor of a chain.
struct Footprint {
  /// The offset of each, in an order that all the levels share; -1 for padding that is not there
  /// yet.
  Indices offsets;
  /// The unbroken stretches of memory that they fill.
  int64_t runs = 0;
  /// The cache lines that they touch, ascending, in a tensor that starts on a line.
  Indices lines;
  /// Their first row and column in the level's grid, and how many of each, if they fill a
  /// rectangle.
  std::optional<std::array<int64_t, 4>> cells;
};

constexpr int64_t cacheLineBytes = 64;

/// One chain of a pack figure, with all that is needed to find and to describe its elements.
struct PackedOperand {
  /// With `asMemory` a packed tensor is laid out in address order, line by line, and without it
  /// block beside block.
  static llvm::Expected<PackedOperand> create(const PackFigure &figure, const PackChain &chain,
                                              bool asMemory);

  PackChain chain;
  std::vector<PackedLevel> levels;
  /// How each level's grid is folded. In address order, the shape is that of the grid itself.
  std::vector<Folding> foldings;
  bool asMemory = false;
  Holder holder = Holder::None;
  /// Absent where it is not loaded into anything.
  std::optional<Layout> loaded;
  /// Whether each load copies one word to all the lanes, as for A in a dot product.
  bool broadcast = false;

  /// `A`, or the value's name.
  const std::string &name() const { return chain.role.empty() ? chain.name : chain.role; }
  int64_t lanes() const { return loaded->extents()[2]; }
  int64_t fields() const { return loaded->extents()[3]; }

  int64_t sizeAt(size_t level) const { return foldings[level].rows() * foldings[level].columns(); }
  int64_t offsetOf(size_t level, llvm::ArrayRef<int64_t> element) const;
  std::optional<Indices> elementAtOffset(size_t level, int64_t offset) const;

  /// The first element of what is followed through memory along with `element`: its block, its VNNI
  /// word where there are no blocks or, where nothing is packed, all that the sum takes with it.
  Indices firstFollowed(llvm::ArrayRef<int64_t> element) const;
  /// `block (2,0)`, `the pair` or `A[3, :]`.
  std::string followedName(size_t level, llvm::ArrayRef<int64_t> element) const;
  /// Where that lies, at each level.
  const std::vector<Footprint> &footprintsOf(llvm::ArrayRef<int64_t> element) const;
  /// How many elements a strip of memory shows: enough for any footprint.
  int64_t stripLength = 1;

  /// The element in a cell of a level's grid. Absent for padding.
  std::optional<Indices> elementAt(size_t level, int64_t row, int64_t column) const;
  Indices cellOf(size_t level, llvm::ArrayRef<int64_t> element) const;
  /// The element in a cell of the holder's grid, after a load.
  std::optional<Indices> heldAt(int64_t load, int64_t row, int64_t column) const;
  /// The lines around the blocks of the first packing, in a level's grid.
  Grid::Blocks blocksAt(size_t level) const;
  /// The outer indices of an element's block, in a level's order: `(2,0)`, or `(2,:)` for a panel.
  std::string blockName(size_t level, llvm::ArrayRef<int64_t> element) const;
  /// The elements that share a 32-bit word with `element`, lowest bits first.
  std::vector<std::optional<Indices>> wordOf(llvm::ArrayRef<int64_t> element) const;

  /// The colour of an element's block. Where a patch of the grid stands for `span` cells, groups of
  /// blocks share a colour.
  Color colorOf(llvm::ArrayRef<int64_t> element, int64_t span) const;
  /// Every other row is paler, which shows transposes and interleaving.
  bool isPale(llvm::ArrayRef<int64_t> element) const {
    return !element.empty() && element[stripedDimension] % 2;
  }
  /// Whether some blocks are too small for a colour of their own at that span.
  bool groupsBlocks(int64_t span) const;
  bool stripesColumns() const { return stripedDimension + 1 == tiles.size(); }
  bool hasPadding() const;

  /// The element, then where it lies at each level, a line each.
  std::vector<std::string> trail(llvm::ArrayRef<int64_t> element) const;

private:
  /// Whether blocks run the whole length of a dimension: a row or column that is not tiled.
  bool spansWhole(size_t dimension) const {
    return !tiles[dimension] && dimension + 2 >= tiles.size();
  }
  /// The shape, at a level, of one block of the first packing.
  Indices blockAt(size_t level) const;
  Indices cellAt(size_t level, llvm::ArrayRef<int64_t> position) const;
  bool followsWord() const {
    return vnniFactor(chain) && chain.packings.size() == 1 && chain.packings[0].tiles.size() == 1;
  }
  size_t followedLevel() const { return std::min<size_t>(levels.size() - 1, 1); }
  Indices followedCorner(llvm::ArrayRef<int64_t> element) const;
  void chooseFollowed(const PackFigure &figure);
  Footprint footprintAt(size_t level, llvm::ArrayRef<std::optional<Indices>> positions) const;
  int64_t colorRun(size_t dimension, int64_t span) const;
  std::string loadText(llvm::ArrayRef<int64_t> element) const;

  /// The first packing's tile along each dimension, or 0.
  Indices tiles;
  size_t stripedDimension = 0;
  /// For each packing, from the tensor before it to its own.
  std::vector<Layout> steps;
  /// The shape of what is followed, at `followedLevel`, and whether a block had to be cut to it.
  Indices followed;
  bool followsPart = false;
  mutable std::optional<Indices> lastFollowed;
  mutable std::vector<Footprint> lastFootprints;
};

} // namespace tilescope::viz
