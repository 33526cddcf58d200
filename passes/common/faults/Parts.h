#pragma once

#include "passes/common/TilePass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace tilescope {

/// Makes ops in front of `op`.
struct Formula : mlir::ImplicitLocOpBuilder {
  Formula(mlir::Operation *op, mlir::PatternRewriter &rewriter)
      : ImplicitLocOpBuilder(op->getLoc(), rewriter) {}

  template <class Op, class... Operands>
  mlir::Value make(const Operands &...operands) {
    return Op::create(*this, operands...);
  }
  mlir::Value number(mlir::Type type, double value) {
    mlir::TypedAttr element = getFloatAttr(mlir::getElementTypeOrSelf(type), value);
    auto vector = mlir::dyn_cast<mlir::VectorType>(type);
    return make<mlir::arith::ConstantOp>(
        vector ? mlir::TypedAttr(mlir::SplatElementsAttr::get(vector, element)) : element);
  }
  mlir::Value holds(mlir::Value left, mlir::arith::CmpFPredicate order, mlir::Value right) {
    return make<mlir::arith::CmpFOp>(order, left, right);
  }
  mlir::Value choose(mlir::Value condition, mlir::Value then, mlir::Value otherwise) {
    return make<mlir::arith::SelectOp>(condition, then, otherwise);
  }
};

/// What a load or a store of `memref` or `affine` accesses. Null for any other op.
mlir::Value memoryOf(mlir::Operation *op);
llvm::SmallVector<mlir::Value> indicesOf(mlir::Operation *op, Formula &f);

void addArithmeticRewrites(Rewrites &rewrites);
void addMaskRewrites(Rewrites &rewrites);
void addBooleanRewrites(Rewrites &rewrites);
void addSliceRewrites(Rewrites &rewrites);
void addEmptyPartRewrites(Rewrites &rewrites);
void addTypeCastRewrites(Rewrites &rewrites);
void addStrideRewrites(Rewrites &rewrites, mlir::Operation *root);

} // namespace tilescope
