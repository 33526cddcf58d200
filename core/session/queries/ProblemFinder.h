#pragma once

#include "core/session/queries/ConflictFinder.h"
#include "core/session/queries/LitTests.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/Verdicts.h"

namespace tilescope {

/// Gathers all that is amiss in a run. It never waits, so ask again after each poll. `check` is
/// null where none was made.
class ProblemFinder {
public:
  /// The most severe first.
  std::vector<Problem> problems(Run &run, const StepRef &selected, const CheckReport *check);
  std::vector<Mark> marks(Run &run, uint32_t step, const CheckReport *check);

  LitJudge lit;

private:
  ConflictFinder conflicts;
  /// The run that `unlowered` is for.
  uint64_t runId = 0;
  std::optional<UnloweredRequest> unlowered;
};

} // namespace tilescope
