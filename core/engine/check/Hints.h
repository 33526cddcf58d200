// Reads from a program what data could make it fail, and what data it cannot take.
#pragma once

#include "core/numerics/DataPlan.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tilescope {

/// What the integer arguments of `entry` become, and whether they may share a buffer.
void readArgumentUses(mlir::FunctionOpInterface entry, DataHints &hints);

/// Adds the constants that a step compares with, its tiles, and whether it has state.
void readConstants(mlir::Operation *step, int64_t vscale, DataHints &hints);

} // namespace tilescope
