#pragma once

#include "passes/common/Elements.h"
#include "passes/common/LoopRoles.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tilescope {

/// An input of a `vector.contract`, seen through the op that widens it.
struct NarrowOperand {
  mlir::TypedValue<mlir::VectorType> value;
  mlir::AffineMap map;
  /// Null where nothing widens it.
  mlir::Operation *extension = nullptr;

  mlir::Type element() const { return value.getType().getElementType(); }
  llvm::ArrayRef<int64_t> shape() const { return value.getType().getShape(); }
  unsigned lastLoop() const { return loopsIn(map).back(); }
  bool isUnsigned() const { return llvm::isa_and_present<mlir::arith::ExtUIOp>(extension); }
};

/// Any `vector.contract`, read as a matmul. It holds the operands that the op had when it was made.
struct VectorContraction : LoopRoles {
  mutable mlir::vector::ContractionOp op;
  NarrowOperand lhs, rhs;
  mlir::AffineMap sumMap;
  mlir::Type sumElement;
  /// The extent of each loop.
  llvm::SmallVector<int64_t> sizes;

  explicit VectorContraction(mlir::vector::ContractionOp op);
  /// The product of the extents.
  int64_t extent(llvm::ArrayRef<unsigned> loops) const;
  int64_t products() const { return llvm::product_of(sizes); }
  bool adds() const { return op.getKind() == mlir::vector::CombiningKind::ADD; }
  bool isScalable() const { return op.getLhsType().isScalable() || op.getRhsType().isScalable(); }
  bool hasUnsignedInput() const { return lhs.isUnsigned() || rhs.isUnsigned(); }
  bool sumsInWords() const {
    return tilescope::sumsInWords(lhs.element(), rhs.element(), sumElement);
  }

private:
  VectorContraction(mlir::vector::ContractionOp op, llvm::ArrayRef<mlir::AffineMap> maps);
};

/// Contracts M x K/v x v with K/v x N x v into `sum`, which is M x N.
mlir::Value createVnniContraction(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value lhs,
                                  mlir::Value rhs, mlir::Value sum);

/// The value that leaves any other unchanged.
mlir::TypedAttr neutralElement(mlir::vector::CombiningKind kind, mlir::Type type,
                               mlir::OpBuilder &builder, mlir::Location location);

} // namespace tilescope
