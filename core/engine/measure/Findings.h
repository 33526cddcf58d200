// The rules that name why a step is slow.
#pragma once

#include "core/engine/measure/SampledCode.h"

namespace tilescope {

/// The findings by share. `extraWork` is the step's arithmetic over the input's, or 0 if unknown.
std::vector<SpeedFinding> findCauses(const SampledCode &sampled, double extraWork);

} // namespace tilescope
