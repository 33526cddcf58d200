#pragma once

#include "core/model/Trace.h"

#include <optional>

namespace tilescope {

/// A step of each of two runs that belong side by side. One is absent where only the other run has
/// that pass.
struct StepPair {
  std::optional<uint32_t> left, right;
  /// Whether the runs have different IR at this point, or have ended differently.
  bool differs = false;
};

/// Lines up two runs by their passes. A run that goes on from an edit of the other's step starts
/// beside that step.
std::vector<StepPair> compareRuns(const Trace &left, const Trace &right);

} // namespace tilescope
