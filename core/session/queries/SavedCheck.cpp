#include "core/session/queries/SavedCheck.h"

#include "core/protocol/StoredJson.h"
#include "core/session/queries/Keeping.h"
#include "core/session/queries/RunSettings.h"

namespace tilescope {
namespace {

struct SavedStep {
  /// A digest of its IR.
  std::string ir;
  /// The label of its mark, or empty.
  std::string verdict, explanation;
  TILESCOPE_FIELDS(ir, verdict, explanation)
};

struct SavedProblem {
  Severity severity = Severity::Error;
  StepRef step;
  uint32_t printedLine = 0, line = 0;
  std::string message;
  TILESCOPE_FIELDS(severity, step, printedLine, line, message)
};

struct SavedCheck {
  Provenance provenance;
  std::vector<SavedStep> steps;
  std::vector<std::string> conclusion;
  std::string evidence;
  /// Whether the conclusion was green, and whether it was red.
  bool passed = false, failed = false;
  std::vector<SavedProblem> problems;
  TILESCOPE_FIELDS(provenance, steps, conclusion, evidence, passed, failed, problems)
};

std::vector<std::string> digestsOfSteps(const Trace &trace) {
  std::vector<std::string> digests;
  for (uint32_t step = 0; step < trace.steps.size(); ++step) {
    bool unchanged = step > 0 && trace.steps[step].ir == trace.steps[step - 1].ir;
    digests.push_back(unchanged ? digests.back() : digestOfStep(trace, step));
  }
  return digests;
}

std::string originOf(const SavedCheck &saved, llvm::StringRef difference) {
  if (difference.empty())
    return formatText("A saved check of this IR and data, on {0}.", saved.provenance.machine);
  return formatText("A saved check, which was made {0}. Check again to know what holds here.",
                    difference);
}

Mark recallMark(const SavedStep &step, const std::string &origin, bool holdsHere) {
  Mark mark{"was " + step.verdict, Tone::Warning, origin + "\n" + step.explanation};
  if (step.verdict == "wrong")
    mark.tone = Tone::Bad;
  else if (step.verdict == "same")
    mark.tone = holdsHere ? Tone::Good : Tone::Neutral;
  else if (step.verdict == "reference")
    mark = {step.verdict, Tone::Neutral, mark.explanation};
  return mark;
}

} // namespace

llvm::json::Value saveCheck(const CheckReport &report, const Reply<CheckRequest::Answer> &reply,
                            const Trace &trace, const Provenance &provenance) {
  Conclusion conclusion = conclusionOf(report, reply, trace);
  SavedCheck saved{.provenance = provenance,
                   .conclusion = conclusion.lines,
                   .evidence = conclusion.evidence,
                   .passed = conclusion.tone == Tone::Good,
                   .failed = conclusion.tone == Tone::Bad};
  for (const std::string &digest : digestsOfSteps(trace)) {
    Mark mark = verdictMark(report, trace, saved.steps.size()).value_or(Mark());
    saved.steps.push_back({digest, mark.label, mark.explanation});
  }
  for (const Problem &row : problemsOf(report))
    saved.problems.push_back({row.severity, row.step, row.printedLine, row.line, row.message});
  return toJson(saved);
}

std::optional<RecalledCheck> recallCheck(const llvm::json::Value &json, const Trace &trace,
                                         const Provenance &now) {
  auto saved = fromStored<SavedCheck>(json);
  if (saved.provenance.input != now.input)
    return std::nullopt;
  std::vector<std::string> digests = digestsOfSteps(trace);
  auto hasItsIr = [&](size_t step) {
    return step < std::min(digests.size(), saved.steps.size()) &&
           saved.steps[step].ir == digests[step];
  };

  RecalledCheck recalled{describeDifference(saved.provenance, now)};
  std::string originOfMarks = originOf(saved, recalled.difference);
  bool allTheSame = saved.steps.size() == digests.size();
  for (size_t step = 0; step < digests.size(); ++step) {
    allTheSame &= hasItsIr(step);
    recalled.marks.emplace_back();
    if (hasItsIr(step) && !saved.steps[step].verdict.empty())
      recalled.marks.back() =
          recallMark(saved.steps[step], originOfMarks, recalled.difference.empty());
  }
  if (!allTheSame)
    recalled.difference += recalled.difference.empty() ? "of other steps" : " and of other steps";

  recalled.conclusion = {{originOf(saved, recalled.difference)}, Tone::Warning, saved.evidence};
  llvm::append_range(recalled.conclusion.lines, saved.conclusion);
  if (saved.failed)
    recalled.conclusion.tone = Tone::Bad;
  else if (saved.passed && recalled.difference.empty())
    recalled.conclusion.tone = Tone::Good;
  for (const SavedProblem &row : saved.problems)
    if (hasItsIr(row.step.index))
      recalled.problems.push_back({.severity = row.severity,
                                   .step = row.step,
                                   .printedLine = row.printedLine,
                                   .message = "Saved check: " + row.message,
                                   .pane = "results",
                                   .line = row.line});
  return recalled;
}

bool wasFoundWrong(const RecalledCheck *check, const StepRef &step) {
  if (!check || !step.children.empty() || step.index >= check->marks.size())
    return false;
  const std::optional<Mark> &mark = check->marks[step.index];
  return mark && (mark->label == "was wrong" || mark->label == "was hazard");
}

bool wasFoundWrong(const Run &run, const RunSettings &settings, const StepRef &step) {
  llvm::json::Value saved = keptIn(run.trace(), checkKey);
  if (saved.getAsNull())
    return false;
  std::optional<RecalledCheck> check = recallCheck(saved, run.trace(), provenanceOf(run, settings));
  return wasFoundWrong(check ? &*check : nullptr, step);
}

} // namespace tilescope
