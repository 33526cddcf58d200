#pragma once

#include "viz/figures/pack/PackControls.h"
#include "viz/figures/pack/PackedOperand.h"

namespace tilescope::viz {

/// A grid's part says which operand it shows, at which level, and as what.
struct PackPart {
  enum Kind : uint8_t { Whole, Lens, Strip, Holder };
  size_t operand = 0, level = 0;
  Kind kind = Whole;

  int number() const { return operand * 32 + kind * 8 + level; }
  static PackPart of(int number) {
    return {size_t(number / 32), size_t(number % 8), Kind(number % 32 / 8)};
  }
};

/// A pack figure under some settings, and how the elements of its operands meet.
struct PackedFigure {
  /// An element of an operand.
  struct Spot {
    size_t operand;
    Indices element;
  };
  /// An element with some indices left free.
  using Pattern = std::vector<std::optional<int64_t>>;

  AdjustedPack adjusted;
  std::vector<PackedOperand> operands;

  bool isPacked() const;
  /// What is in focus. With nothing packed there are no blocks to see, so without a focus one
  /// element stands as an example.
  std::optional<Spot> focusOf(const View &view) const;
  /// Absent for padding.
  std::optional<Spot> spotOf(const Hit &hit, const View &view) const;
  /// The elements of an operand that meet `spot` in the contraction.
  Pattern linked(const Spot &spot, size_t operand) const;
  /// The first of them or, without a spot, the operand's first element.
  Indices firstLinked(const std::optional<Spot> &spot, size_t operand) const;
  /// The element of an operand that a lens, a strip or a holder is to show. It stays put while the
  /// pointer is on a grid of that kind.
  Indices anchorOf(size_t operand, PackPart::Kind kind, const View &view) const;
  /// The first row and column that a lens shows, and how many of each.
  std::array<int64_t, 4> lensOf(size_t operand, size_t level, const View &view) const;
  /// The first offset that a strip shows, and how many.
  std::pair<int64_t, int64_t> stripOf(size_t operand, size_t level, const View &view) const;
  int64_t shownLoad(size_t operand, const View &view) const;
  /// `C[3, 5] += A[3, :] · B[:, 5]`.
  std::string feedText(const Spot &spot) const;
};

/// The legend, the VNNI words and the caption, from `y` down. `spans` are those at which the
/// operands were coloured.
void paintFooter(Scene &scene, double y, const PackedFigure &figure,
                 const std::optional<PackedFigure::Spot> &spot, llvm::ArrayRef<int64_t> spans,
                 bool strips);
/// The room to keep for that.
double footerHeight(const PackedFigure &figure, Size room);

} // namespace tilescope::viz
