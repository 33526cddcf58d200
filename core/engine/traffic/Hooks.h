#pragma once

#include "core/engine/traffic/Recorder.h"
#include "passes/emulate/Emulator.h"

namespace tilescope::traffic {

/// The functions that Plan.h lists. From now on they and the emulators report to `recorder`.
std::vector<RuntimeSymbol> hooksInto(Recorder &recorder);

} // namespace tilescope::traffic
