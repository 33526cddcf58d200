// The kinds of numbers that a check fills arguments with.
#pragma once

#include "core/model/Tensor.h"

#include <random>

namespace tilescope {

/// Ordinary floats are 0 or have a size within these bounds. Ordinary integers fit in a byte.
constexpr double leastOrdinary = 1.0 / 64, mostOrdinary = 8;

enum class Contents : uint8_t {
  Whole,
  Fractions,
  /// Stretches of each of the ordinary kinds.
  Mixed,
  Spread,
  Negative,
  Positive,
  EqualPairs,
  Eighths,
  NearSmallConstants,
  PeakLast,
  PeakFirst,
  DipLast,
  DipFirst,
  Sparse,
  /// The kinds from here on are not ordinary.
  MixedExtremes,
  Specials,
  FewSpecials,
  Large,
  VeryNegative,
  WholeRange,
  Tiny,
  Lowest,
  NearConstants,
  Denormals
};

inline bool isOrdinary(Contents contents) { return contents < Contents::MixedExtremes; }
/// Completes "on ...".
llvm::StringRef titleOf(Contents contents);

/// In its rounds from 1 to this, a peak stands among 0, 1 or -1: what `or`, a product and `and`
/// pass over.
constexpr uint32_t neutralRounds = 3;

struct Filling {
  Contents contents;
  /// What the program compares with.
  llvm::ArrayRef<double> floatConstants;
  llvm::ArrayRef<int64_t> integerConstants;
  /// Ordinary floats are multiplied by it.
  double scale = 1;
  /// Which argument it is, and how often this kind has been drawn before. From these, `Specials`
  /// goes through every pair of special values.
  uint32_t argument = 0, round = 0;
  /// The same for all the arguments of one data set.
  uint64_t seed = 0;
};

/// Gives the same numbers on every machine.
void fill(Tensor &tensor, const Filling &filling);

/// An integer from 0 up to but not including `count`.
inline uint64_t below(std::mt19937_64 &random, uint64_t count) { return random() % count; }

} // namespace tilescope
