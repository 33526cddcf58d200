#pragma once

#include "core/engine/execute/Backend.h"

namespace tilescope {

Backend levelZeroBackend();

/// Says so where `module` holds its kernels only as SPIR-V, and no Intel GPU is to run them.
std::optional<std::string> missingGpu(mlir::ModuleOp module, const ExecutionSettings &settings);

} // namespace tilescope
