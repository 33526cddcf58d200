#pragma once

#include "core/model/Conflict.h"
#include "core/model/Figure.h"
#include "core/model/Mark.h"
#include "core/model/SourceLinks.h"
#include "core/model/Verdict.h"
#include "core/protocol/requests/ExecuteRequest.h"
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
    /// The IR with the user's names, and their aliases that it needs. Null where there are none,
    /// and in a step that changed nothing.
    std::shared_ptr<const Snapshot> named;
    std::vector<Alias> aliases;
    /// What could not be found out, and why.
    std::vector<std::string> gaps;
  };
  std::vector<StepFacts> steps;
  /// What the check found, or why there was none.
  std::vector<std::string> conclusion;
  Tone tone = Tone::Neutral;
  /// What the verdicts rest on, and the choices that they depend on. Either may be empty.
  std::string evidence, settings;
  /// Whether a check was made and left something open.
  bool undecided = false;

  /// What FileCheck makes of the RUN line, in a lit test.
  struct Lit {
    Tone tone = Tone::Neutral;
    std::string headline, detail;
  };
  std::optional<Lit> lit;

  /// More of the first wrong step, or else of the first on the edge.
  struct Failure {
    uint32_t step = 0;
    FailingData failing;
    /// A sentence on the op at fault, or empty.
    std::string cause;
    /// The step's run on that data, where it could be made.
    std::optional<ExecuteRequest::Answer> run;
  };
  std::optional<Failure> failure;

  /// In another compiler's kernel, the step that gave it the layouts with which it is lowered.
  std::optional<uint32_t> lastLayouts;

  /// What the reader should see first.
  struct Headline {
    uint32_t step = 0;
    Tone tone = Tone::Bad;
    /// Empty where the conclusion says it.
    std::string text;
  };
  std::optional<Headline> headline;

  /// The input as it was written. Null where there is none, or it is to be left out.
  std::shared_ptr<const Snapshot> source;

  /// The first step that broke, has a verdict from `least` up, or has a conflict or a hazard.
  std::optional<size_t> firstFinding(const Trace &trace, VerdictKind least) const {
    for (size_t step = 0; step < steps.size(); ++step) {
      const std::optional<Verdict> &verdict = steps[step].verdict;
      bool failsCheck = verdict && (verdict->kind >= least || !verdict->hazards.empty());
      if (trace.steps[step].broke() || failsCheck || steps[step].conflictMark)
        return step;
    }
    return std::nullopt;
  }
};

} // namespace tilescope
