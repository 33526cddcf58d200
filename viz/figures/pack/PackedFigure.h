#pragma once

#include "viz/figures/pack/PackControls.h"
#include "viz/figures/pack/PackedOperand.h"

namespace tilescope::viz {

/// A grid's part says which operand and level it shows. One level stands for the holder.
constexpr int levelsPerOperand = 16, holderLevel = levelsPerOperand - 1;
inline int partOf(size_t operand, size_t level) { return operand * levelsPerOperand + level; }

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

  /// Absent for padding.
  std::optional<Spot> spotOf(const Hit &hit, const View &view) const;
  /// The elements of an operand that meet `spot` in the contraction.
  Pattern linked(const Spot &spot, size_t operand) const;
  /// The first of them or, without a spot, the operand's first element.
  Indices firstLinked(const std::optional<Spot> &spot, size_t operand) const;
  /// Which load an operand's holder shows. It stays put while the pointer is on a holder.
  int64_t shownLoad(size_t operand, const View &view) const;
  /// `C[3, 5] += A[3, :] · B[:, 5]`.
  std::string feedText(const Spot &spot) const;
};

/// The legend, the VNNI words and the caption. `spans` are those at which the operands were
/// coloured.
void paintFooter(Scene &scene, double y, const PackedFigure &figure,
                 const std::optional<PackedFigure::Spot> &spot, llvm::ArrayRef<int64_t> spans);
/// The room to keep for that.
double footerHeight(const PackedFigure &figure);

} // namespace tilescope::viz
