// Passes give a new op the location of the op that it stems from. In a replay of its own, each op
// therefore carries its identity in its location, and a new op's location tells where it came from.
// That holds for passes without patterns too, such as bufferization and unrolling.
#pragma once

#include "core/engine/inside/History.h"

#include "mlir/IR/Operation.h"

namespace tilescope {

/// Makes `id` the only identity in the locations of `op` and of its blocks' arguments.
void tagOrigin(mlir::Operation *op, OpId id);

/// The identities that a location carries.
llvm::SmallVector<OpId, 2> originsOf(mlir::Location location);

} // namespace tilescope
