#pragma once

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tilescope {

/// A view of `base` that has exactly `type`, whose constants stand in for the values given.
mlir::Value stridedView(mlir::OpBuilder &builder, mlir::Location loc, mlir::MemRefType type,
                        mlir::Value base, mlir::OpFoldResult offset,
                        llvm::SmallVector<mlir::OpFoldResult> sizes,
                        llvm::SmallVector<mlir::OpFoldResult> strides);

} // namespace tilescope
