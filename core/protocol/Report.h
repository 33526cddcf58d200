#pragma once

#include "core/model/Conflict.h"
#include "core/model/Figure.h"
#include "core/model/Mark.h"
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
    std::optional<Mark> verdictMark, conflictMark;
    /// What was at fault, in a step that broke.
    std::string fault;
    /// The ops that stayed, with the reasons that this step's patterns gave.
    std::vector<TriedOp> reasons;
    /// A sentence for each op that the pipeline left unlowered.
    std::vector<std::string> unlowered;
    std::vector<Conflict> conflicts;
    std::vector<Figure> figures;
    /// What could not be found out, and why.
    std::vector<std::string> gaps;
  };
  std::vector<StepFacts> steps;
  /// What the check found, or why there was none.
  std::vector<std::string> conclusion;

  /// The first step that broke, is wrong, or has a conflict or a hazard.
  std::optional<size_t> firstFinding(const Trace &trace) const {
    for (size_t step = 0; step < steps.size(); ++step) {
      const std::optional<Verdict> &verdict = steps[step].verdict;
      bool failsCheck =
          verdict && (verdict->kind == VerdictKind::Wrong || !verdict->hazards.empty());
      if (trace.steps[step].broke() || failsCheck || steps[step].conflictMark)
        return step;
    }
    return std::nullopt;
  }
};

} // namespace tilescope
