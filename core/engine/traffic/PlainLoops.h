#pragma once

#include "core/engine/traffic/Origins.h"
#include "core/model/Traffic.h"

namespace tilescope::traffic {

/// Gives tensors the buffers that a run gives them, and spells out structured ops, copies and
/// affine ops as loops of loads and stores, in the order in which they are written. Returns whether
/// there were tensors.
llvm::Expected<bool> lowerToPlainLoops(mlir::ModuleOp module, const Origins &origins);

/// The names of a loop that `lowerToPlainLoops` has left, and of its op.
TracedLoop nameLoop(mlir::Operation *loop, const Origins &origins);

} // namespace tilescope::traffic
