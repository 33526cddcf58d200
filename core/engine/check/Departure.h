// Finds the op at which a wrong step leaves the values that the step before it had.
#pragma once

#include "core/engine/execute/Setup.h"
#include "core/model/Verdict.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// Runs both steps on `data` in the reference, so use it only in a forked copy of the worker.
/// `verdict` is that of `after` on this data. The cause has no step yet.
std::optional<Cause> findDeparture(mlir::ModuleOp before, mlir::ModuleOp after, const Setup &setup,
                                   const DataSet &data, const Verdict &verdict);

} // namespace tilescope
