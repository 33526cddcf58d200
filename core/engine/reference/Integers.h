// Integer arithmetic, with its poison and its undefined cases.
#pragma once

#include "core/engine/reference/Cell.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilescope::reference {

enum class IntegerOp {
  Add,
  Subtract,
  Multiply,
  /// The upper halves of a product, and the carry out of an unsigned sum or difference.
  MultiplyHighSigned,
  MultiplyHighUnsigned,
  Carry,
  Borrow,
  DivideSigned,
  DivideUnsigned,
  CeilDivideSigned,
  CeilDivideUnsigned,
  FloorDivide,
  RemainderSigned,
  RemainderUnsigned,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRightSigned,
  ShiftRightUnsigned,
  MaxSigned,
  MaxUnsigned,
  MinSigned,
  MinUnsigned,
  Power
};

/// The rules of one op.
struct Integers {
  NumberType type;
  /// Each of these makes the result poison where it does not hold.
  bool noSignedWrap = false, noUnsignedWrap = false, exact = false;

  Cell compute(IntegerOp op, Cell a, Cell b) const;
  Cell compare(mlir::arith::CmpIPredicate predicate, Cell a, Cell b) const;
  /// From a narrower or a wider type.
  Cell convert(Cell value, NumberType from, bool isSigned) const;
};

} // namespace tilescope::reference
