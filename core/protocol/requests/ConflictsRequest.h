#pragma once

#include "core/model/Conflict.h"
#include "core/model/StepRef.h"

namespace tilescope {

struct ConflictsAtStep {
  StepRef step;
  /// Conflicts come before notes.
  std::vector<Conflict> found;
  TILESCOPE_FIELDS(step, found)
};

/// The layout conflicts at some steps, with an answer for each.
struct ConflictsRequest {
  static constexpr const char *name = "conflicts";
  using Answer = ConflictsAtStep;

  std::vector<StepRef> steps;
  TILESCOPE_FIELDS(steps)
};

} // namespace tilescope
