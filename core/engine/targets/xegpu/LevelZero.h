#pragma once

#include "core/model/Execution.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// Whether `module` holds its kernels only as SPIR-V, and there is no Intel GPU to run them on.
bool lacksGpuFor(mlir::ModuleOp module, const ExecutionSettings &settings);

bool ranOnGpu(const Execution &execution);

} // namespace tilescope
