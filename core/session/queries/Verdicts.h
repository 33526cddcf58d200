// What the answers to a check, or to a run that compares, mean to the user.
#pragma once

#include "core/model/Mark.h"
#include "core/numerics/CheckReport.h"
#include "core/session/Reply.h"
#include "core/session/queries/Problem.h"

namespace tilescope {

/// Absent for a step that has no verdict yet, or that a log holds nothing of.
std::optional<Mark> verdictMark(const CheckReport &check, const Trace &trace, uint32_t step);

/// Whether `check`, which may be null, has found that `step` is wrong or has a hazard. Such a step
/// is shown with no speed, whatever the data.
bool isFoundWrong(const CheckReport *check, const StepRef &step);
inline constexpr const char *foundWrongText = "Check has found a fault in this step";

/// The mark of a run that compares, for which `step` was asked.
Mark executionMark(const ExecuteRequest::Answer &answer, const Trace &trace, const StepRef &step,
                   bool foundWrong = false);

/// The first wrong step, the first on the edge, the rewrite and the op at fault, and each hazard
/// where it first appears.
std::vector<Problem> problemsOf(const CheckReport &check);

/// What a check that has ended found, in a few lines. One that stopped early vouches for nothing.
struct Conclusion {
  std::vector<std::string> lines;
  Tone tone = Tone::Neutral;
  /// What the verdicts rest on; empty where the check stopped.
  std::string evidence;
};
Conclusion conclusionOf(const CheckReport &check, const Reply<CheckRequest::Answer> &reply,
                        const Trace &trace);

/// How far a check that is under way has come: "Checking: 2 of 5 steps".
std::string checkProgress(const CheckRequest &request, const Reply<CheckRequest::Answer> &reply);

/// "arith.subf (line 4) wrote the first wrong element".
std::string describe(const Cause &cause);

/// Null unless `step` was found wrong or on the edge.
const Verdict *findingAt(const CheckReport &check, uint32_t step);

/// A check tries several functions. The one to look at is the one that differs, at `step` or else
/// at the first finding. Empty where there is none.
std::string entryOfFinding(const CheckReport &check, uint32_t step);

/// `text` with a capital first letter.
std::string capitalized(std::string text);

} // namespace tilescope
