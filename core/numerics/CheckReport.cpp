#include "core/numerics/CheckReport.h"

#include "core/base/Error.h"
#include "core/text/PipelineMarks.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

static void merge(std::optional<Verdict> &kept, Verdict next) {
  if (kept && kept->kind >= next.kind)
    std::swap(*kept, next);
  std::vector<Hazard> hazards = kept ? kept->hazards : std::vector<Hazard>();
  // A step is native only where all of it that ran was.
  if (kept && kept->backend && kept->backend != BackendId::native())
    next.backend = kept->backend;
  kept = std::move(next);
  for (const Hazard &hazard : hazards)
    if (!llvm::is_contained(kept->hazards, hazard))
      kept->hazards.push_back(hazard);
}

std::optional<uint32_t> standInForInput(const Trace &trace) {
  auto first = llvm::find_if(trace.steps, [](const Step &step) { return step.ir != nullptr; });
  if (trace.program.has(Capability::Passes) || first == trace.steps.begin() ||
      first == trace.steps.end())
    return std::nullopt;
  return first - trace.steps.begin();
}

void withdrawSelfComparison(Verdict &verdict, uint32_t standIn) {
  uint32_t step = verdict.step.index;
  if (verdict.sameIrAs == 0U)
    verdict.sameIrAs = step > standIn ? std::optional(standIn) : std::nullopt;
  if (step < standIn) {
    verdict = {.step = verdict.step, .reason = "the log does not hold its IR"};
  } else if (step == standIn && verdict.kind == VerdictKind::Same) {
    verdict.kind = VerdictKind::NotRun;
    verdict.reason = "the log lacks the IR before it, so later steps are compared with it";
    verdict.comparisons.clear();
  }
}

CheckReport::CheckReport(llvm::ArrayRef<CheckRequest::Answer> answers, const Trace &trace,
                         bool complete)
    : steps(trace.steps.size()) {
  auto add = llvm::makeVisitor(
      [&](const Verdict &verdict) {
        if (verdict.step.index < steps.size())
          merge(steps[verdict.step.index], verdict);
      },
      [&](const Culprit &found) { culprit = found; },
      [&](const std::string &note) {
        if (!llvm::is_contained(notes, note))
          notes.push_back(note);
      });
  for (const CheckRequest::Answer &answer : answers)
    std::visit(add, answer);
  noPassRan = steps.size() > 1 && llvm::all_of(llvm::drop_begin(trace.steps), ranOnNoOp);

  std::optional<uint32_t> standIn = standInForInput(trace);
  for (auto [index, verdict, step] : llvm::enumerate(steps, trace.steps)) {
    if (verdict && standIn)
      withdrawSelfComparison(*verdict, *standIn);
    if (!verdict && complete)
      verdict = Verdict{
          .step = {static_cast<uint32_t>(index)},
          .reason = step.status == StepStatus::Ok
                        ? "the check stopped before it"
                        : formatText("it has no IR: its status is '{0}'", statusName(step.status))};
    if (verdict && verdict->kind == VerdictKind::Wrong && !firstWrong)
      firstWrong = index;
  }
}

static bool isSame(const std::optional<Verdict> &verdict) {
  return verdict && verdict->kind == VerdictKind::Same;
}

bool CheckReport::decided() const {
  return !steps.empty() && !noPassRan && isSame(steps.front()) && isSame(steps.back());
}

bool CheckReport::hasHazards() const {
  return llvm::any_of(steps,
                      [](const auto &verdict) { return verdict && !verdict->hazards.empty(); });
}

std::vector<std::string> CheckReport::conclusion(const Trace &trace) const {
  size_t same = llvm::count_if(steps, isSame);
  if (!firstWrong && standInForInput(trace))
    return {formatText("Undecided: the log lacks the input, so the first pass is not checked; "
                       "--mlir-print-ir-before-all adds it. {0} of {1} later steps give the first "
                       "dump's results, and none is wrong.",
                       same, steps.size() - 1 - *standInForInput(trace))};
  if (!firstWrong && (steps.empty() || !isSame(steps.front())))
    return {
        "Undecided: the input could not be checked, and nothing is wrong in the steps that ran."};
  if (!firstWrong && noPassRan)
    return {"Undecided: no pass found an op to run on, so none was checked."};
  if (!firstWrong && !decided())
    return {formatText("Undecided: the last step could not be checked. {0} of {1} steps give the "
                       "input's results, and none is wrong.",
                       same, steps.size())};
  if (!firstWrong && steps.size() == 1)
    return {"The input runs. The pipeline has no steps to compare with it."};
  if (!firstWrong && same == steps.size())
    return {formatText("Every step gives the input's results{0}.",
                       hasHazards() ? ", but there are hazards" : "")};
  if (!firstWrong)
    return {formatText("The last step gives the input's results; {0} of {1} steps could not run.",
                       steps.size() - same, steps.size())};

  std::vector<std::string> lines{formatText("The first wrong step is {0} ({1}): {2}", *firstWrong,
                                            trace.steps[*firstWrong].name,
                                            explain(*steps[*firstWrong]))};
  uint32_t suspect = *firstWrong;
  while (suspect > standInForInput(trace).value_or(0) + 1 && !isSame(steps[suspect - 1]))
    --suspect;
  if (suspect < *firstWrong)
    lines.push_back(formatText(
        "The fault may lie as early as step {0}: the steps from there could not run.", suspect));
  if (culprit) {
    std::string line = culprit->line ? formatText(", line {0}", culprit->line) : "";
    std::string range = culprit->earliest ? formatText("; the IR from {0} up to there does not run",
                                                       culprit->earliest->text())
                                          : "";
    lines.push_back(formatText("Within it, the results are wrong from {0} ({1}{2}){3}.",
                               culprit->verdict.step.text(), culprit->name, line, range));
  }
  return lines;
}

std::string explain(const Verdict &verdict) {
  if (verdict.entry.empty() || verdict.reason.empty())
    return verdict.reason;
  std::string length = verdict.svlBits ? formatText(" at {0} bits", verdict.svlBits) : "";
  return formatText("@{0}{1}: {2}", verdict.entry, length, verdict.reason);
}

} // namespace tilescope
