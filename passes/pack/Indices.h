// Index arithmetic and loops that fold what is constant, so that static shapes give static IR.
#pragma once

#include "mlir/IR/Builders.h"

namespace tilescope {

using Indices = llvm::SmallVector<mlir::OpFoldResult>;

class IndexBuilder {
public:
  IndexBuilder(mlir::OpBuilder &builder, mlir::Location loc) : builder(builder), loc(loc) {}

  mlir::OpFoldResult constant(int64_t value) const { return builder.getIndexAttr(value); }
  /// `base + index * stride`.
  mlir::OpFoldResult add(mlir::OpFoldResult base, mlir::OpFoldResult index,
                         int64_t stride = 1) const;
  mlir::OpFoldResult quotient(mlir::OpFoldResult size, int64_t divisor) const;
  mlir::OpFoldResult roundDown(mlir::OpFoldResult size, int64_t multiple) const;
  /// `size / parts`, rounded up to a multiple of `multiple`, and at least that.
  mlir::OpFoldResult share(mlir::OpFoldResult size, int64_t parts, int64_t multiple) const;
  /// `min(size, total - offset)`.
  mlir::OpFoldResult clamp(mlir::OpFoldResult size, mlir::OpFoldResult offset,
                           mlir::OpFoldResult total) const;
  mlir::Value value(mlir::OpFoldResult index) const;
  llvm::SmallVector<mlir::Value> values(llvm::ArrayRef<mlir::OpFoldResult> indices) const;

  using Body =
      llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::OpFoldResult, mlir::ValueRange)>;
  /// An `scf.for` that carries `inits`, or less where it would run once or never.
  llvm::SmallVector<mlir::Value> loop(mlir::OpFoldResult begin, mlir::OpFoldResult end,
                                      int64_t step, mlir::ValueRange inits, Body body) const;

  struct Level {
    mlir::OpFoldResult end;
    int64_t step = 1;
  };
  using NestBody =
      llvm::function_ref<llvm::SmallVector<mlir::Value>(const Indices &, mlir::ValueRange)>;
  /// Nested loops from 0, outermost first.
  llvm::SmallVector<mlir::Value> nest(llvm::ArrayRef<Level> levels, mlir::ValueRange inits,
                                      NestBody body, const Indices &outer = {}) const;

  mlir::OpBuilder &builder;
  mlir::Location loc;
};

} // namespace tilescope
