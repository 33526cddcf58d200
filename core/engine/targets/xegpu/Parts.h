// What Hooks.cpp registers.
#pragma once

#include "core/engine/targets/TargetHooks.h"

namespace tilescope {

FigureReader xeLayoutReader();
std::vector<Conflict> findXeConflicts(mlir::ModuleOp module);
CodeEmitter spirVEmitter();
Backend levelZeroBackend();
/// Says so where `module` holds its kernels only as SPIR-V, and no Intel GPU is to run them.
std::optional<std::string> missingGpu(mlir::ModuleOp module, const ExecutionSettings &settings);

} // namespace tilescope
