#pragma once

#include "core/engine/execute/Backend.h"

namespace tilescope::aarch64 {

Backend qemuBackend();
/// On a host without SME, it is the built-in way with no emulation.
Backend nativeBackend();

} // namespace tilescope::aarch64
