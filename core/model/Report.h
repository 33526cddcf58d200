#pragma once

#include "core/model/Conflict.h"
#include "core/model/Figure.h"
#include "core/model/Verdict.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope {

/// What a report says about a run beyond its trace.
struct Report {
  struct StepFacts {
    /// What the pass is for.
    std::string description;
    /// Absent where the steps were not run.
    std::optional<Verdict> verdict;
    /// What was at fault, in a step that broke.
    std::string fault;
    /// The ops that stayed, with the reasons that this step's patterns gave.
    std::vector<TriedOp> reasons;
    std::vector<Conflict> conflicts;
    std::vector<Figure> figures;
    /// What could not be found out, and why.
    std::vector<std::string> gaps;
  };
  std::vector<StepFacts> steps;
  /// What the check found, or why there was none.
  std::vector<std::string> conclusion;

  bool hasConflict(size_t step) const {
    return std::ranges::any_of(steps[step].conflicts, [](const Conflict &c) { return !c.note; });
  }
  bool isWrong(size_t step) const {
    return steps[step].verdict && steps[step].verdict->kind == VerdictKind::Wrong;
  }
};

} // namespace tilescope
