// Who owns an element, as a `Layout`. One rule serves subgroups on the workgroup's shape and lanes
// on an instruction tile: an id splits into coordinates by `order`, and owns a block of the data's
// shape at those coordinates. Where the blocks do not cover the shape they go round again, and
// where they overshoot it they wrap, so that owners share.
#pragma once

#include "core/model/Layout.h"
#include "passes/xegpu/Tiling.h"

namespace tilescope::xe {

/// Its axes are `subgroup` and `round`, `tile`, and `lane`, each where the tiling has that kind,
/// and then `value`. The error says what does not divide.
llvm::Expected<Layout> toLayout(const Tiling &tiling, Extents shape);

/// `subgroup`, `tile` or `lane`.
std::string axisName(Kind kind);

struct Difference {
  /// In subgroups or in lanes. Instruction tiles own nothing.
  OwnerChange owners;
  /// Whether the two cut an owner's data into other blocks, tiles or packed units.
  bool pieces = false;

  /// Whether a value in one layout can stand for a value in the other.
  bool none() const { return owners.changed == 0 && !pieces; }
};

/// Compares the fields of one kind. Lanes are compared within the subgroups of `from`. Layouts that
/// lack the kind or do not fit `shape` differ in their pieces unless they are equal.
Difference compare(Kind kind, const Tiling &from, const Tiling &to, Extents shape);

/// The change of owners across a cast that keeps the elements in row-major order.
OwnerChange compareAcrossCast(Kind kind, const Tiling &from, Extents fromShape, const Tiling &to,
                              Extents toShape);

} // namespace tilescope::xe
