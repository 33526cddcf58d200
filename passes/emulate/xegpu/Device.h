// What a program says of the GPU that it is for.
#pragma once

#include "core/model/LaunchSize.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope::simulator {

/// The subgroup size of most GPUs, for a program that states none.
constexpr int64_t usualLanes = 32;

/// Whether `scope` holds a kernel, a launch, or another op that only a GPU has.
bool holdsGpuOps(mlir::Operation *scope);

/// Whether `scope` holds ops, built-ins or a target of Intel's Xe.
bool isForXe(mlir::Operation *scope);

/// The subgroup size that the ops, attributes or targets in `scope` call for.
std::optional<int64_t> statedLanes(mlir::Operation *scope);

/// Gives `module` a subgroup size for the case that it states none itself.
void assumeLanes(mlir::ModuleOp module, int64_t lanes);

/// The subgroup size at which `op` runs: the nearest that is stated or assumed, or the usual one.
int64_t lanesAt(mlir::Operation *op);

/// The subgroup size that `op`'s attributes demand of Intel's compiler.
std::optional<int64_t> requiredLanes(mlir::Operation *op);

/// The launch size that a bare kernel's attributes or layouts call for, where they say.
std::optional<LaunchSize> launchSize(mlir::Operation *kernel);

} // namespace tilescope::simulator
