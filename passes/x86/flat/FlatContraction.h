#pragma once

#include "passes/common/VectorContraction.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// A contraction of `depth` values with as many unpacked rows of `lanes` columns, whatever unit
/// dimensions it has besides.
struct FlatContraction {
  mlir::vector::ContractionOp op;
  NarrowOperand unit, rows;
  int64_t depth = 0, lanes = 0;

  /// The error says what `op` has, and what a flat pair needs.
  static llvm::Expected<FlatContraction> of(mlir::vector::ContractionOp op);

  /// Whether `high` shares the unit operand and takes the columns that follow this one's.
  bool pairsWith(const FlatContraction &high) const;
};

struct FlatPair {
  FlatContraction low, high;

  /// The pair that `member` is in. Of several neighbours in a row, the first two are a pair, then
  /// the next two.
  static llvm::Expected<FlatPair> around(const FlatContraction &member);
};

} // namespace tilescope
