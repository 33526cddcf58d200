#pragma once

#include "passes/common/Elements.h"
#include "passes/common/LoopRoles.h"

#include "llvm/Support/Error.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// A linalg op with the shape of a matmul, whatever its body computes. Each loop has a role.
struct Contraction : LoopRoles {
  mutable mlir::linalg::LinalgOp op;
  mlir::OpOperand *lhs, *rhs, *init;

  enum class Storage { Tensors, TensorsOrPlainBuffers, Any };
  static bool isStoredAs(mlir::Type type, Storage storage);
  /// The error says what `op` has in place of that shape.
  static llvm::Expected<Contraction> of(mlir::linalg::LinalgOp op,
                                        Storage storage = Storage::Tensors);
  /// Like `of`, with lhs and rhs exchanged where needed so that the result's innermost dimension of
  /// more than one element is the last of `n`. Vectors run along that loop. With `fewestColumns` of
  /// 1, a result of one row may have one element.
  static llvm::Expected<Contraction> oriented(mlir::linalg::LinalgOp op, int64_t fewestColumns = 2);

  /// Exchanges lhs and rhs, and m and n with them.
  void swapInputs();
  static mlir::Type elementType(mlir::OpOperand *operand);
  /// The loop that indexes each of the operand's dimensions.
  llvm::SmallVector<unsigned> loopsOf(mlir::OpOperand *operand) const;
  /// May be `ShapedType::kDynamic`.
  int64_t extent(unsigned loop) const;
  mlir::OpFoldResult extent(mlir::OpBuilder &builder, unsigned loop) const;
  /// The product of the extents, or `ShapedType::kDynamic`.
  int64_t extent(llvm::ArrayRef<unsigned> loops) const;
  /// Whether both inputs end in the same k loop, which fills 32 bits, and have another k loop.
  bool endsInVnniGroup() const;
  /// Whether, moreover, rhs ends in [K/v, N, v].
  bool inVnniLayout() const;
};

/// Whether `op` has two inputs, one output and a reduction, and so is worth a reason when declined.
bool resemblesContraction(mlir::linalg::LinalgOp op);

/// The body `result += extend(lhs) * extend(rhs)`, where either extension may be absent.
struct MultiplyAdd {
  bool lhsUnsigned = false, rhsUnsigned = false;

  static llvm::Expected<MultiplyAdd> of(const Contraction &contraction);
  /// Makes a generic op with this body.
  mlir::linalg::GenericOp create(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value lhs,
                                 mlir::Value rhs, mlir::Value init,
                                 llvm::ArrayRef<mlir::AffineMap> maps,
                                 llvm::ArrayRef<mlir::utils::IteratorType> iterators) const;
};

/// An oriented contraction that multiplies and adds, which is what the kernels compute.
struct Matmul : Contraction {
  MultiplyAdd body;

  static llvm::Expected<Matmul> of(mlir::linalg::LinalgOp op, int64_t fewestColumns = 2);
  /// The same loops over other operands, which may have other element types.
  mlir::Value recreate(mlir::OpBuilder &builder, mlir::Value newLhs, mlir::Value newRhs,
                       mlir::Value newInit) const;
};

/// Tries `rewrite`, as the pattern `name`, on each matmul below `root`. It declines with an error.
llvm::Error
rewriteMatmuls(mlir::Operation *root, llvm::StringLiteral name,
               llvm::function_ref<llvm::Error(Matmul &, mlir::PatternRewriter &)> rewrite);

/// A tensor's sizes, asked of the first destination that it stems from. That adds no user to the
/// ops in between, which would keep them from being fused away.
llvm::SmallVector<mlir::OpFoldResult> sizesOf(mlir::OpBuilder &builder, mlir::Location loc,
                                              mlir::Value tensor);

/// A generic op with the body of `op` over other operands.
mlir::linalg::GenericOp cloneAsGeneric(mlir::OpBuilder &builder, mlir::linalg::LinalgOp op,
                                       mlir::ValueRange inputs, mlir::Value init,
                                       llvm::ArrayRef<mlir::AffineMap> maps,
                                       llvm::ArrayRef<mlir::utils::IteratorType> iterators);

} // namespace tilescope
