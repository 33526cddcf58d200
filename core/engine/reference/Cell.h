// One number, and what is known of it.
#pragma once

#include "core/base/Error.h"
#include "core/model/Execution.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Types.h"

#include <bit>
#include <cmath>

namespace tilescope::reference {

/// In rising order of doubt. A result has the most doubtful state of its operands.
enum class State : uint8_t {
  Defined,
  /// Rounding decides its value.
  Unstable,
  Undefined,
  Poison,
  /// A gap between the elements of an argument, which belongs to the caller.
  Foreign
};

struct Cell {
  /// An integer, sign-extended, or the bits of a double.
  uint64_t bits = 0;
  /// How far another sound way of rounding may move it.
  float margin = 0;
  /// For a sum: how many of its terms are not zero.
  uint16_t terms = 0;
  State state = State::Defined;
  /// For a zero: whether its sign is free.
  bool eitherSign = false;

  static Cell ofInteger(int64_t value, State state = State::Defined) {
    return {static_cast<uint64_t>(value), 0, 0, state};
  }
  static Cell ofReal(double value, State state = State::Defined) {
    return {std::bit_cast<uint64_t>(value), 0, 0, state};
  }
  static Cell ofTruth(bool value, State state = State::Defined) {
    return ofInteger(value ? -1 : 0, state);
  }
  static Cell poison() { return {0, 0, 0, State::Poison}; }

  int64_t integer() const { return static_cast<int64_t>(bits); }
  double real() const { return std::bit_cast<double>(bits); }
  Cell doubted(State least) const {
    Cell result = *this;
    result.state = std::max(state, least);
    return result;
  }
};

Certainty certaintyOf(Cell cell);

using Cells = llvm::SmallVector<Cell, 1>;

/// Makes `cells` a scalar, in less time than an assignment takes.
inline void setScalar(Cells &cells, Cell value) {
  cells.resize_for_overwrite(1);
  cells.front() = value;
}

/// Ends a run. It is thrown, and passes through no frame of MLIR's own.
struct Stop {
  enum Kind { Undefined, Unsupported, OutOfFuel } kind;
  /// Completes "the op ...": `divides by zero`.
  std::string why;
};

template <class... Args>
[[noreturn]] void undefined(const char *pattern, Args &&...args) {
  throw Stop{Stop::Undefined, formatText(pattern, std::forward<Args>(args)...)};
}

template <class... Args>
[[noreturn]] void unsupported(const char *pattern, Args &&...args) {
  throw Stop{Stop::Unsupported, formatText(pattern, std::forward<Args>(args)...)};
}

/// An integer type of up to 64 bits, or a float type that a double can hold.
class NumberType {
public:
  explicit NumberType(unsigned integerWidth = 64) : width(integerWidth) {}
  explicit NumberType(const llvm::fltSemantics &semantics);
  /// The type of a scalar, or of the elements of anything else. Pointers are 64-bit integers.
  static NumberType of(mlir::Type type);

  bool operator==(const NumberType &other) const {
    return width == other.width && semantics == other.semantics;
  }
  bool isFloat() const { return semantics; }
  /// Whether it holds only powers of two, as the scale of a block of small floats does.
  bool isScale() const { return unit == 0.5; }
  unsigned bytes() const { return width > 32 ? 8 : width > 16 ? 4 : width > 8 ? 2 : 1; }

  int64_t wrap(uint64_t value) const {
    return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
  }
  uint64_t asUnsigned(uint64_t value) const { return value & (~uint64_t(0) >> (64 - width)); }
  int64_t leastInteger() const { return wrap(uint64_t(1) << (width - 1)); }

  /// To the nearest value of this float type, and to the even one of two.
  double round(double value) const {
    double size = std::abs(value);
    if (!(size <= largest && (size >= smallestNormal || (size == 0 && surelyHasBothZeros()))))
      return roundSlowly(value, llvm::RoundingMode::NearestTiesToEven);
    auto bits = std::bit_cast<uint64_t>(value);
    uint64_t odd = (bits & lastPlace) != 0 && lastPlace > 1;
    return std::bit_cast<double>((bits + (lastPlace - 1) / 2 + odd) & ~(lastPlace - 1));
  }
  /// Some narrower floats have no -0.
  bool surelyHasBothZeros() const { return width >= 16; }
  double roundSlowly(double value, llvm::RoundingMode mode) const;

  /// Between a cell's bits and those that memory holds.
  uint64_t decode(uint64_t stored) const;
  uint64_t encode(uint64_t bits) const;

  unsigned width;
  const llvm::fltSemantics *semantics = nullptr;
  /// For a float type. `unit` is the largest relative error of one rounding.
  double unit = 0, smallestNormal = 0, largest = 0;

private:
  /// The bit of a double that is this type's last.
  uint64_t lastPlace = 1;
};

/// The same bits, read as other elements. The first element has the lowest bits, and each takes
/// `fromBits` or `toBits` of them.
Cells reinterpret(llvm::ArrayRef<Cell> cells, NumberType from, unsigned fromBits, NumberType to,
                  unsigned toBits);

} // namespace tilescope::reference
