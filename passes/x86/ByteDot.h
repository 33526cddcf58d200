#pragma once

#include "passes/cpu/DotProducts.h"

#include "mlir/IR/Builders.h"

namespace tilescope {

/// Whether `cpu` has a dot-product instruction for inputs of `type`.
inline bool hasDotFor(mlir::Type type, const Machine &cpu) {
  return type.isBF16() ? hasBf16Dot(cpu)
                       : (type.isInteger(8) || type.isInteger(16)) && hasIntegerDot(cpu);
}

/// Adds the products of two signed i16 to each 32-bit lane, in ops that LLVM makes a `vpmaddwd` of.
mlir::Value addWordProducts(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value sum,
                            mlir::Value lhs, mlir::Value rhs);

/// Adds the products of four bytes to each 32-bit lane, with the best instructions that the CPU
/// has.
struct ByteDot {
  mlir::OpBuilder &builder;
  mlir::Location loc;
  const Machine &cpu;
  bool lhsUnsigned, rhsUnsigned;

  mlir::Value operator()(mlir::Value sum, mlir::Value lhs, mlir::Value rhs) const;

private:
  mlir::Value splat(mlir::Type type, int64_t value) const;
  mlir::Value intrinsic(llvm::StringRef name, mlir::Value sum, mlir::Value first,
                        mlir::Value second) const;
  mlir::Value mixed(mlir::Value sum, mlir::Value lhs, mlir::Value rhs) const;
  mlir::Value half(mlir::Value bytes, bool odd, bool isUnsigned) const;
  mlir::Value byWords(mlir::Value sum, mlir::Value lhs, mlir::Value rhs) const;
};

} // namespace tilescope
