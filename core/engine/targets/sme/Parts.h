// What Hooks.cpp registers.
#pragma once

#include "core/engine/targets/TargetHooks.h"

namespace tilescope {

FigureReader outerProductReader();
FigureReader smeTileReader();

namespace aarch64 {
Backend qemuBackend();
/// On a host without SME, it is the built-in way with no emulation.
Backend nativeBackend();
} // namespace aarch64

} // namespace tilescope
