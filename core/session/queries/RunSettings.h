// The user's choices for running code, and the requests that follow from them.
#pragma once

#include "core/protocol/requests/ExecuteRequest.h"
#include "core/session/Run.h"

namespace tilescope {

/// In bits.
inline constexpr std::array<uint32_t, 5> allVectorLengths{128, 256, 512, 1024, 2048};

struct RunSettings {
  /// The time limit is the run's. So is the entry, where none is named here.
  ExecutionSettings execution;
  ToleranceChoice tolerance;
  /// The lengths that a check tries; empty for the target's.
  std::vector<uint32_t> vectorLengths;
  /// Whether a check looks for the rewrite at fault within the first wrong step.
  bool narrow = true;
  bool everyStep = false;

  /// Splits lists of libraries at their commas, drops blanks, and refuses what cannot be used.
  llvm::Error settle();
};

/// What to do besides running a step once.
struct ExecuteMode {
  bool bench = false, compare = false;
};

ExecuteRequest executeRequest(const Run &run, const RunSettings &settings, StepRef step,
                              ExecuteMode mode);
/// The run must have finished tracing.
CheckRequest checkRequest(const Run &run, const RunSettings &settings);
InspectRequest inspectRequest(const Run &run, const RunSettings &settings, StepRef step,
                              std::string value, uint32_t printedLine, uint64_t visit = 0);

} // namespace tilescope
