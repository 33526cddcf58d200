// Stock passes get some forms of some ops wrong; check.md lists them. The presets and the lowering
// for a run restate those forms beforehand.
#pragma once

#include "llvm/Support/Error.h"
#include "mlir/IR/Operation.h"

namespace tilescope {

/// Lowering makes new such forms, so it is worth calling again later. It needs the dialects of
/// `insertTileDialects`.
llvm::Error avoidStockFaults(mlir::Operation *root);

/// The part of that which concerns slices, and the ops that bufferization makes slices of.
llvm::Error avoidSliceFaults(mlir::Operation *root);

/// Calls `tosaToLinalg`, which runs those stock passes and no others, and mends what they make.
llvm::Error mendTosaLowering(mlir::Operation *root, llvm::function_ref<llvm::Error()> tosaToLinalg);

/// Fails on a form that is left after `avoidStockFaults`, and that would be lowered wrongly.
llvm::Error refuseStockFaults(mlir::Operation *root);

} // namespace tilescope
