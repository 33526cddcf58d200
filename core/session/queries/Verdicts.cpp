#include "core/session/queries/Verdicts.h"

#include "core/base/Error.h"
#include "core/numerics/Compare.h"
#include "core/session/queries/Complaints.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

static const char *referenceName(const Trace &trace) {
  if (trace.against)
    return "original";
  return standInForInput(trace) ? "first dump" : "input";
}

std::optional<Mark> verdictMark(const CheckReport &check, const Trace &trace, uint32_t step) {
  // Without the input, a log's first dump is what the others are held to.
  std::optional<uint32_t> standIn = standInForInput(trace);
  if (step >= check.steps.size() || !check.steps[step] || step < standIn)
    return std::nullopt;
  const Verdict &verdict = *check.steps[step];
  std::string reason = capitalized(explain(verdict));
  if (verdict.kind == VerdictKind::Wrong)
    return Mark{"wrong", Tone::Bad, reason};
  if (verdict.kind == VerdictKind::Edge)
    return Mark{"edge", Tone::Warning, reason};
  bool same = verdict.kind == VerdictKind::Same;
  bool isReference =
      !trace.against && (standIn ? step == *standIn && verdict.backend : step == 0 && same);
  if (isReference && verdict.hazards.empty())
    return Mark{"reference", Tone::Neutral, reason};
  if (!same)
    return Mark{"not run", Tone::Warning, reason};
  if (!verdict.hazards.empty())
    return Mark{"hazard", Tone::Warning, capitalized(describe(verdict.hazards.front()))};
  return Mark{"same", Tone::Good,
              formatText("It gives the {0}'s results ({1}). {2}", referenceName(trace),
                         verdict.backend.name, reason)};
}

bool isFoundWrong(const CheckReport *check, const StepRef &step) {
  if (!check || step.index >= check->steps.size())
    return false;
  auto forfeits = [&](uint32_t index) {
    return check->steps[index] && forfeitsSpeed(*check->steps[index]);
  };
  if (step.children.empty())
    return forfeits(step.index);
  // Within the first wrong step, only what comes before the rewrite at fault is known to be right.
  if (step.index == check->firstWrong && check->culprit)
    return (step.atStart ? step.children > check->culprit->verdict.step.children
                         : step.children >= check->culprit->verdict.step.children);
  return forfeits(step.index);
}

Mark executionMark(const ExecuteRequest::Answer &answer, const Trace &trace, const StepRef &step,
                   bool foundWrong) {
  Verdict verdict = *answer.verdict;
  std::optional<uint32_t> standIn = standInForInput(trace);
  if (standIn)
    withdrawSelfComparison(verdict, *standIn);
  Mark mark{formatText("same as the {0} on this data", referenceName(trace)), Tone::Good};
  if (verdict.kind == VerdictKind::Wrong)
    mark = {"wrong", Tone::Bad};
  else if (verdict.kind == VerdictKind::Edge)
    mark = {"edge", Tone::Warning};
  else if (verdict.kind == VerdictKind::NotRun)
    mark = {"not compared", Tone::Warning};
  else if (foundWrong)
    mark = {"same on this data, but it fails Check", Tone::Bad};
  else if (step == StepRef() && !trace.against)
    mark.label = "the input";
  if (answer.step != step)
    mark.label = formatText("step {0}: {1}", answer.step.text(), mark.label);
  return mark;
}

std::vector<Problem> problemsOf(const CheckReport &check) {
  std::vector<Problem> problems;
  auto add = [&](Severity severity, const StepRef &step, std::string message) -> Problem & {
    return problems.emplace_back(Problem{.severity = severity,
                                         .step = step,
                                         .message = std::move(message),
                                         .pane = "results",
                                         .complaint = complaintOf(check, step.index)});
  };
  if (std::optional<uint32_t> step = check.firstWrong)
    add(Severity::Error, {*step}, "First wrong step: " + explain(*check.steps[*step]));
  if (std::optional<uint32_t> step = check.firstEdge)
    add(Severity::Warning, {*step}, "First step on the edge: " + explain(*check.steps[*step]));
  Severity gravity = check.firstWrong ? Severity::Error : Severity::Warning;
  if (const std::optional<Culprit> &culprit = check.culprit)
    add(gravity, culprit->verdict.step,
        formatText("The results {0} at {1}", check.firstWrong ? "go wrong" : "start to differ",
                   culprit->name));
  if (check.cause && check.firstFinding()) {
    // A log's first dump also runs as step 0, where the finding is then made.
    Problem &row = add(gravity, {*check.firstFinding()}, describe(*check.cause));
    row.printedLine = check.cause->place.printedLine;
    row.line = check.cause->place.line;
  }
  std::vector<Hazard> listed;
  for (const std::optional<Verdict> &verdict : check.steps) {
    if (!verdict)
      continue;
    for (const Hazard &hazard : verdict->hazards)
      if (!llvm::is_contained(listed, hazard)) {
        listed.push_back(hazard);
        add(Severity::Error, verdict->step, capitalized(describe(hazard))).complaint =
            complaintOf(hazard, verdict->step.index);
      }
  }
  return problems;
}

Conclusion conclusionOf(const CheckReport &check, const Reply<CheckRequest::Answer> &reply,
                        const Trace &trace) {
  if (!reply.succeeded() && reply.answers.empty())
    return {{capitalized(reply.problem())}, Tone::Warning};
  Conclusion conclusion{.tone = Tone::Warning};
  if (reply.succeeded() || check.firstFinding())
    conclusion.lines = check.conclusion(trace);
  if (reply.succeeded())
    conclusion.evidence = check.evidenceLine();
  else
    conclusion.lines.push_back("The check stopped: " + reply.problem());
  if (check.firstWrong)
    conclusion.tone = Tone::Bad;
  else if (reply.succeeded() && check.decided() && !check.firstEdge && !check.hasHazards())
    conclusion.tone = Tone::Good;
  return conclusion;
}

std::string checkProgress(const CheckRequest &request, const Reply<CheckRequest::Answer> &reply) {
  size_t judged = llvm::count_if(
      reply.answers, [](const auto &answer) { return std::holds_alternative<Verdict>(answer); });
  if (judged > request.through)
    return "Looking for the op at fault";
  return formatText("Checking: {0} of {1} steps", judged, request.through + 1);
}

std::string describe(const Cause &cause) {
  return formatText("{0} {1}", describe(cause.place), cause.role);
}

const Verdict *findingAt(const CheckReport &check, uint32_t step) {
  if (step >= check.steps.size())
    return nullptr;
  const std::optional<Verdict> &verdict = check.steps[step];
  return verdict && verdict->differs() ? &*verdict : nullptr;
}

std::string entryOfFinding(const CheckReport &check, uint32_t step) {
  const Verdict *finding = findingAt(check, step);
  if (!finding && check.firstFinding())
    finding = findingAt(check, *check.firstFinding());
  return finding ? finding->entry : "";
}

std::string capitalized(std::string text) {
  if (!text.empty())
    text[0] = llvm::toUpper(text[0]);
  return text;
}

} // namespace tilescope
