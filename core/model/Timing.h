#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilescope {

/// The speed of one version of a file, after its last step.
struct Timing {
  /// From 1, in the order in which the versions were first timed.
  uint32_t version = 0;
  /// What sets it apart from the version before: a new line of the file, or the pipeline.
  std::string change;
  /// Absent where it had no speed.
  std::optional<double> seconds, gflops;
  std::string reason;
  TILESCOPE_FIELDS(version, change, seconds, gflops, reason)
};

} // namespace tilescope
