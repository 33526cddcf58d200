#pragma once

#include "core/model/Trace.h"

namespace tilescope {

/// Adds what a compiler printed between its dumps to `step`: diagnostics as such, the rest as
/// output. Returns whether it tells of a crash.
bool attachChatter(Step &step, llvm::StringRef chatter);

} // namespace tilescope
