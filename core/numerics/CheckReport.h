#pragma once

#include "core/model/Trace.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// The answers to a check so far, with one verdict for each step.
struct CheckReport {
  /// With `complete`, steps that have no answer are marked as not run.
  CheckReport(llvm::ArrayRef<CheckRequest::Answer> answers, const Trace &trace, bool complete);

  std::vector<std::optional<Verdict>> steps;
  /// The first step that is wrong, and the first on the edge.
  std::optional<uint32_t> firstWrong, firstEdge;
  /// These three speak of the first wrong step, or else of the first on the edge.
  std::optional<Culprit> culprit;
  std::optional<Cause> cause;
  std::optional<FailingData> failing;
  /// For each function.
  std::vector<Evidence> evidence;
  std::vector<std::string> notes;
  /// Whether the pipeline has passes, and none of them found an op to run on.
  bool noPassRan = false;

  std::optional<uint32_t> firstFinding() const { return firstWrong ? firstWrong : firstEdge; }
  /// The functions that were left out.
  std::vector<Evidence> unchecked() const;
  uint32_t dataSets() const;
  /// `interpreter`, `compiled`, `mixed`, or empty where no function ran.
  llvm::StringRef reference() const;
  /// One line on what the verdicts rest on, and on what they leave out.
  std::string evidenceLine() const;
  /// Whether the first and the last step both ran, with every function, and not for want of a pass.
  bool decided() const;
  bool hasHazards() const;
  /// A few sentences, one to a line, on what a complete check found.
  std::vector<std::string> conclusion(const Trace &trace) const;
};

/// The step that others are compared with in a log that lacks its input; nothing for other traces.
std::optional<uint32_t> standInForInput(const Trace &trace);

/// Takes back a `same` that only says that the stand-in for the input equals itself.
void withdrawSelfComparison(Verdict &verdict, uint32_t standIn);

/// The verdict's reason, with the entry and vector length where several were tried.
std::string explain(const Verdict &verdict);

/// Whether a step with this verdict is given no speed: it is wrong, or has a hazard.
bool forfeitsSpeed(const Verdict &verdict);
/// `wrong: ...` or `hazard: ...`.
std::string describeForfeit(const Verdict &verdict);

} // namespace tilescope
