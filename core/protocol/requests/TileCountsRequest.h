#pragma once

#include "core/model/Execution.h"
#include "core/model/StepRef.h"
#include "core/model/TileCounts.h"

namespace tilescope {

/// Runs a step on the emulators, whatever the host has, and counts what its matrix unit does.
struct TileCountsRequest {
  static constexpr const char *name = "tile-counts";
  struct Answer {
    /// The step that ran: an earlier one where the one asked for holds a GPU binary.
    StepRef step;
    /// What was imitated, or empty where the step needs no emulator.
    std::string machine;
    TileCounts counts;
    /// The multiply-adds of the input's structured contractions, where the tiles did at least as
    /// many. The rest was spent on padding.
    std::optional<int64_t> neededMultiplyAdds;
    TILESCOPE_FIELDS(step, machine, JSON_INLINE(counts), neededMultiplyAdds)
  };

  StepRef step;
  ExecutionSettings settings;
  TILESCOPE_FIELDS(step, settings)
};

} // namespace tilescope
