#include "core/session/queries/Verdicts.h"

#include "core/base/Error.h"
#include "core/numerics/Compare.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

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
  bool isReference = standIn ? step == *standIn && verdict.backend : step == 0 && same;
  if (isReference && verdict.hazards.empty())
    return Mark{"reference", Tone::Neutral, reason};
  if (!same)
    return Mark{"not run", Tone::Warning, reason};
  if (!verdict.hazards.empty())
    return Mark{"hazard", Tone::Warning, capitalized(describe(verdict.hazards.front()))};
  return Mark{"same", Tone::Good,
              formatText("It gives the {0}'s results ({1}). {2}", standIn ? "first dump" : "input",
                         verdict.backend.name, reason)};
}

Mark executionMark(const ExecuteRequest::Answer &answer, const Trace &trace, const StepRef &step) {
  Verdict verdict = *answer.verdict;
  std::optional<uint32_t> standIn = standInForInput(trace);
  if (standIn)
    withdrawSelfComparison(verdict, *standIn);
  Mark mark{standIn ? "same as the first dump" : "same as the input", Tone::Good};
  if (verdict.kind == VerdictKind::Wrong)
    mark = {"wrong", Tone::Bad};
  else if (verdict.kind == VerdictKind::Edge)
    mark = {"edge", Tone::Warning};
  else if (verdict.kind == VerdictKind::NotRun)
    mark = {"not compared", Tone::Warning};
  else if (step == StepRef())
    mark.label = "the input";
  if (answer.step != step)
    mark.label = formatText("step {0}: {1}", answer.step.text(), mark.label);
  return mark;
}

std::vector<Problem> problemsOf(const CheckReport &check) {
  std::vector<Problem> problems;
  auto add = [&](const Verdict &verdict, std::string message) {
    problems.push_back({.step = verdict.step, .message = std::move(message), .pane = "results"});
  };
  if (const Verdict *first = check.firstWrong ? wrongVerdict(check, *check.firstWrong) : nullptr)
    add(*first, "First wrong step: " + explain(*first));
  if (const std::optional<Culprit> &culprit = check.culprit)
    add(culprit->verdict, formatText("The results are wrong from {0} on", culprit->name));
  std::vector<Hazard> listed;
  for (const std::optional<Verdict> &verdict : check.steps) {
    if (!verdict)
      continue;
    for (const Hazard &hazard : verdict->hazards)
      if (!llvm::is_contained(listed, hazard)) {
        listed.push_back(hazard);
        add(*verdict, capitalized(describe(hazard)));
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
  if (!reply.succeeded())
    conclusion.lines.push_back("The check stopped: " + reply.problem());
  if (check.firstWrong)
    conclusion.tone = Tone::Bad;
  else if (reply.succeeded() && check.decided() && !check.firstEdge && !check.hasHazards())
    conclusion.tone = Tone::Good;
  return conclusion;
}

const Verdict *wrongVerdict(const CheckReport &check, uint32_t step) {
  if (step >= check.steps.size())
    return nullptr;
  const std::optional<Verdict> &verdict = check.steps[step];
  return verdict && verdict->kind == VerdictKind::Wrong ? &*verdict : nullptr;
}

std::string entryFoundWrong(const CheckReport &check, uint32_t step) {
  const Verdict *wrong = wrongVerdict(check, step);
  if (!wrong && check.firstWrong)
    wrong = wrongVerdict(check, *check.firstWrong);
  return wrong ? wrong->entry : "";
}

std::string capitalized(std::string text) {
  if (!text.empty())
    text[0] = llvm::toUpper(text[0]);
  return text;
}

} // namespace tilescope
