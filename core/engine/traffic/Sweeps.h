#pragma once

#include "core/engine/traffic/Plan.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilescope::traffic {

/// Has one call before `loop` report all of its accesses, which is several times quicker than a
/// call for each. False, with nothing changed, unless each turn makes the same plain accesses and
/// each of them moves by a fixed stride.
bool probeAsSweep(mlir::scf::ForOp loop, uint32_t index, Plan &plan);

} // namespace tilescope::traffic
