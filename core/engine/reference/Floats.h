// Float arithmetic, and how far other sound ways of rounding may move each result.
//
// A margin is a few standard deviations of the error. Independent errors add as a random walk does.
// The margin of a sum depends on its terms and not on their order.
#pragma once

#include "core/engine/reference/Cell.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilescope::reference {

enum class Arithmetic : uint8_t {
  /// Each result is rounded to its type.
  Rounded,
  /// Only conversions round. Margins then cover approximations, and no order of a sum.
  Exact,
  /// Nothing rounds.
  Ideal
};

struct FloatFunction {
  double (*value)(double, double);
  enum Accuracy {
    /// The result needs no rounding.
    Exact,
    /// IEEE 754 prescribes the rounding.
    Rounded,
    /// Libraries differ in the last places.
    Approximate
  } accuracy;
};

/// A function of the `math` dialect or of the C library: `exp`, `pow`, `maximum`.
std::optional<FloatFunction> floatFunctionNamed(llvm::StringRef name);

/// The rules of one op.
struct Floats {
  NumberType type;
  Arithmetic arithmetic = Arithmetic::Rounded;
  bool margins = false;
  /// Whether it is part of a sum that may be taken in any order, or with fused multiplies.
  bool anyOrder = false;
  /// Whether it multiplies the factors of a reduction, which may overflow in one order only.
  bool inProduct = false;
  bool noNans = false, noInfinities = false, noSignedZeros = false;

  /// Whether results need no more than rounding.
  bool plain() const {
    return !margins && !noNans && !noInfinities && arithmetic == Arithmetic::Rounded;
  }
  Cell roundedPlainly(double value, State state) const {
    return Cell::ofReal(type.round(value), state);
  }

  /// `a * b + c`, rounded once to a double.
  double fused(double a, double b, double c) const {
    // A double holds the product of two narrower floats.
    return type.width < 64 ? a * b + c : std::fma(a, b, c);
  }

  Cell negate(Cell a) const;
  Cell add(Cell a, Cell b) const;
  Cell multiply(Cell a, Cell b) const;
  Cell fusedMultiplyAdd(Cell a, Cell b, Cell c) const;
  Cell divide(Cell a, Cell b) const;
  /// A function of one argument ignores `b`.
  Cell apply(FloatFunction function, Cell a, Cell b = {}) const;
  Cell compare(mlir::arith::CmpFPredicate predicate, Cell a, Cell b) const;
  /// From another float type. Without `anyOrder` it always rounds, as the program says.
  Cell convert(Cell value, NumberType from, llvm::RoundingMode mode) const;
  Cell fromInteger(Cell value, NumberType from, bool isSigned) const;

private:
  Cell finish(double exact, Cell a, Cell b) const;
  void addRoundingMargin(Cell &result, double exact, double carried, bool approximate) const;
};

inline Cell negated(Cell value) {
  value.bits ^= uint64_t(1) << 63;
  return value;
}

/// The integer next to a float on the side of zero. It is poison where that does not fit.
Cell truncated(Cell value, NumberType to, bool isSigned);

/// `arith.select`.
Cell choose(Cell condition, Cell ifTrue, Cell ifFalse, bool isFloat);

} // namespace tilescope::reference
