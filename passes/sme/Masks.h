// SME's predicates and the stock lowering know one kind of mask: a box that starts at the origin.
#pragma once

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tilescope::sme {

/// Whether `mask` is such a box. No mask at all is one too.
bool isBoxMask(mlir::Value mask);

/// How far a box mask reaches in each dimension of `type`, the mask's own.
llvm::SmallVector<mlir::Value> boxBounds(mlir::OpBuilder &builder, mlir::Location loc,
                                         mlir::Value mask, mlir::VectorType type);

/// The bounds of the box that `transfer` touches, in the order of the memory's dimensions, under
/// the box mask `mask` and its own `in_bounds`.
llvm::SmallVector<mlir::Value> accessedBounds(mlir::OpBuilder &builder,
                                              mlir::VectorTransferOpInterface transfer,
                                              mlir::Value mask);

/// A box of the shape of `type`, which is empty where `condition`, if any, is false.
mlir::Value createBox(mlir::OpBuilder &builder, mlir::Location loc, mlir::VectorType type,
                      mlir::ValueRange bounds, mlir::Value condition = {});

/// The length of a dimension, which may be scalable.
mlir::Value lengthOf(mlir::OpBuilder &builder, mlir::Location loc, mlir::VectorType type,
                     int64_t dimension);

/// `index < bound`.
mlir::Value isBelow(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value index,
                    mlir::Value bound);

} // namespace tilescope::sme
