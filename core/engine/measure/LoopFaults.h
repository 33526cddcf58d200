#pragma once

#include "core/engine/measure/MachineLoops.h"

namespace tilescope {

constexpr const char *cureForConversions =
    "Compute in f32: extend the operands, give the op an f32 result, and truncate that once at the "
    "end.";

/// What is wrong with the instructions of one loop, the gravest first. Shares are left to the
/// caller.
std::vector<SpeedFinding> faultsOfLoop(const MachineLoop &loop, const Disassembly &code,
                                       const StepOps &ops, const Machine &machine);

} // namespace tilescope
