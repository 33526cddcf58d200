// What Hooks.cpp registers.
#pragma once

#include "core/engine/targets/TargetHooks.h"

namespace tilescope {

/// Whether the module has scalable vectors, or ops or intrinsics of AArch64.
bool needsAArch64(mlir::ModuleOp module);

FigureReader outerProductReader();
FigureReader smeTileReader();

namespace aarch64 {
Backend qemuBackend();
/// On a host without SME, it is the built-in way with no emulation.
Backend nativeBackend();
} // namespace aarch64

} // namespace tilescope
