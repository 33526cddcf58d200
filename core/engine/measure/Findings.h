// The rules that name why a step is slow.
#pragma once

#include "core/engine/measure/SampledCode.h"
#include "core/engine/measure/Strides.h"

namespace tilescope {

/// What one call of a step does, and what that costs.
struct Effort {
  /// The step's arithmetic, and that over the input's. Both are 0 where it cannot be counted.
  double operations = 0, extraWork = 0;
  double cycles = 0;
  uint64_t argumentBytes = 0;
  llvm::ArrayRef<Stride> strides;
};

/// The findings by share.
std::vector<SpeedFinding> findCauses(const SampledCode &sampled, const Effort &effort);

} // namespace tilescope
