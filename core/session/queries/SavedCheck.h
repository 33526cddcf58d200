// The verdicts of a check as a trace or a desk keeps them, and what they are worth when opened.
#pragma once

#include "core/session/queries/Provenance.h"
#include "core/session/queries/Verdicts.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// The JSON that is kept of a check that has ended. `provenance` is from when it started.
llvm::json::Value saveCheck(const CheckReport &report, const Reply<CheckRequest::Answer> &reply,
                            const Trace &trace, const Provenance &provenance);

/// A saved check, held to the run in which it is shown. All that it says is in the past tense, and
/// nothing is green unless IR, data, machine and version are those that it was made with.
struct RecalledCheck {
  /// Completes "It was made ...", or is empty.
  std::string difference;
  /// By step; absent for one whose IR is not what was checked.
  std::vector<std::optional<Mark>> marks;
  /// The first line says that it is saved, and what differs.
  Conclusion conclusion;
  std::vector<Problem> problems;
};

/// Nothing where the check was of another input.
std::optional<RecalledCheck> recallCheck(const llvm::json::Value &saved, const Trace &trace,
                                         const Provenance &now);

/// As `isFoundWrong`, for a saved check, which may be null.
bool wasFoundWrong(const RecalledCheck *check, const StepRef &step);
/// The same for the check that the run's trace has kept.
bool wasFoundWrong(const Run &run, const RunSettings &settings, const StepRef &step);

} // namespace tilescope
