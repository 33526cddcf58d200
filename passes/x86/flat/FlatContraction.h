#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tilescope {

/// An operand of a contraction, seen through the op that widens it.
struct NarrowOperand {
  mlir::TypedValue<mlir::VectorType> value;
  /// `arith.extf`, `arith.extsi` or `arith.extui`, or null.
  mlir::Operation *extension = nullptr;

  static NarrowOperand of(mlir::Value operand);
  mlir::Type element() const { return value.getType().getElementType(); }
  bool isUnsigned() const;
};

/// Contracts M x K/v x v with K/v x N x v into `sum`, which is M x N.
mlir::Value createVnniContraction(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value lhs,
                                  mlir::Value rhs, mlir::Value sum);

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
