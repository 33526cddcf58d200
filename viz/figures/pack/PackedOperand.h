#pragma once

#include "core/model/figures/Packing.h"
#include "viz/LayoutGrid.h"

namespace tilescope::viz {

/// `3,17`.
std::string cellText(llvm::ArrayRef<int64_t> element);

/// One chain of a pack figure, with all that is needed to find and to describe its elements.
struct PackedOperand {
  static llvm::Expected<PackedOperand> create(const PackFigure &figure, const PackChain &chain);

  PackChain chain;
  std::vector<PackedLevel> levels;
  std::vector<Folding> foldings;
  Holder holder = Holder::None;
  /// Absent where it is not loaded into anything.
  std::optional<Layout> loaded;
  /// Whether each load copies one word to all the lanes, as for A in a dot product.
  bool broadcast = false;

  /// `A`, or the value's name.
  const std::string &name() const { return chain.role.empty() ? chain.name : chain.role; }
  int64_t lanes() const { return loaded->extents()[2]; }
  int64_t fields() const { return loaded->extents()[3]; }

  /// The element in a cell of a level's grid. Absent for padding.
  std::optional<Indices> elementAt(size_t level, int64_t row, int64_t column) const;
  Indices cellOf(size_t level, llvm::ArrayRef<int64_t> element) const;
  /// The element in a cell of the holder's grid, after a load.
  std::optional<Indices> heldAt(int64_t load, int64_t row, int64_t column) const;
  /// The shape, at a level, of one block of the first packing.
  Indices blockAt(size_t level) const;
  /// The outer indices of an element's block: `(2,0)`, or `(2,:)` for a panel.
  std::string blockName(llvm::ArrayRef<int64_t> element) const;
  /// The elements that share a 32-bit word with `element`, lowest bits first.
  std::vector<std::optional<Indices>> wordOf(llvm::ArrayRef<int64_t> element) const;

  /// The colour of an element's block. Where a patch of the grid stands for `span` cells, groups of
  /// blocks share a colour; where it is one cell, every other row is paler, to show transposes.
  Color colorOf(llvm::ArrayRef<int64_t> element, int64_t span) const;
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
  int64_t colorRun(size_t dimension, int64_t span) const;
  std::string loadText(llvm::ArrayRef<int64_t> element) const;

  /// The first packing's tile along each dimension, or 0.
  Indices tiles;
  size_t stripedDimension = 0;
};

} // namespace tilescope::viz
