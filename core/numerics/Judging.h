// Judges what a step computes on one data set against what the input computes.
#pragma once

#include "core/model/Verdict.h"

namespace tilescope {

/// The input's runs on one data set. The last two are needed only where a step differs.
struct Expectation {
  DataSet data;
  /// It has finished.
  Execution plain;
  /// In exact arithmetic, or with every float widened to f64.
  std::optional<Execution> exact;
  /// Of compiled code, with other contents in fresh memory.
  std::optional<Execution> repeated;
};

/// Compares outputs and printed text. `ideal` is the step's run with no rounding, or null. The
/// verdict is `NotRun` also where this data shows nothing.
Verdict judge(const Execution &actual, const Execution *ideal, const Expectation &expectation,
              const Workload &workload, const ToleranceChoice &choice);

/// Adds the hazards, the data sets and the back end of `part` to those of `whole`.
void addEvidence(Verdict &whole, const Verdict &part);

/// Whether the other runs of an `Expectation`, and an ideal run, could change the verdict.
bool wantsSecondOpinions(const Verdict &verdict, const Expectation &expectation);

/// Whether a run's outputs or printed text hold a NaN, as those read from unwritten memory do.
bool holdsNan(const Execution &execution);

} // namespace tilescope
