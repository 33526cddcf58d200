// Affine fusion runs a slice of one nest, the source, inside a loop of the other, the target.
#pragma once

#include "core/engine/inside/causes/LoopFusion.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/LoopFusionUtils.h"

namespace tilescope {

struct Slicing {
  mlir::affine::AffineForOp source, target;
  mlir::affine::FusionStrategy strategy;
  /// The source's accesses to what the two share: its stores, or for siblings its load.
  llvm::SmallVector<mlir::Operation *> shared;
  /// How many loops, counted from the function, lie around the target's accesses to that.
  unsigned depth;
};

/// Adds that some slice is legal, and that the pass thinks it worth its cost.
void requireSlice(Checklist &list, const Slicing &slicing, const LoopFusionOptions &options);

} // namespace tilescope
