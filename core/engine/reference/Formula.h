// An affine map in a form that is quick to evaluate.
#pragma once

#include "core/engine/reference/Memory.h"

#include "mlir/IR/AffineMap.h"

namespace tilescope::reference {

class Formula {
public:
  explicit Formula(mlir::AffineMap map);

  /// `operands` are the dimensions and then the symbols. An overflow, or a divisor that is not
  /// positive, is undefined behaviour.
  void evaluate(llvm::ArrayRef<int64_t> operands, Extents &results) const;
  Extents operator()(llvm::ArrayRef<int64_t> operands) const {
    Extents results;
    evaluate(operands, results);
    return results;
  }
  /// The fuel that one evaluation takes.
  int64_t cost() const { return 3 * steps.size(); }

private:
  /// In postfix order. `value` is a constant, or the position of an operand.
  struct Step {
    mlir::AffineExprKind kind;
    int64_t value;
  };
  llvm::SmallVector<Step, 0> steps;
};

} // namespace tilescope::reference
