#include "core/session/queries/Headline.h"

#include "core/base/Error.h"
#include "core/numerics/Compare.h"
#include "core/session/queries/ConflictFinder.h"
#include "core/text/Lexer.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {
namespace {

using Headline = Report::Headline;

std::string titleOf(const Trace &trace, uint32_t step) {
  return step ? formatText("Step {0} ({1})", step, trace.steps[step].name) : "The input";
}

Headline describeFinding(const Trace &trace, const Report &report, uint32_t index) {
  const Step &step = trace.steps[index];
  const Report::StepFacts &facts = report.steps[index];
  std::string title = titleOf(trace, index);
  if (step.failedAsExpected())
    return {index, Tone::Neutral, title + " fails, as the test expects."};
  if (step.status == StepStatus::Timeout)
    return {index, Tone::Bad, title + " ran out of time."};
  if (step.broke())
    return {index, Tone::Bad, formatText("{0} {1}.", title, statusName(step.status))};
  if (facts.verdict && facts.verdict->differs())
    return {index, facts.verdict->kind == VerdictKind::Wrong ? Tone::Bad : Tone::Warning};
  if (facts.conflictMark)
    return {index, facts.conflictMark->tone, title + " has layouts that conflict."};
  return {index, Tone::Bad,
          formatText("{0} has a hazard: {1}", title, describe(facts.verdict->hazards.front()))};
}

llvm::StringSet<> contractionsIn(const Snapshot &ir) {
  llvm::StringSet<> names;
  for (uint32_t line = 1; line <= ir.lineCount(); ++line)
    if (llvm::StringRef name = opNameOn(ir.line(line));
        name.contains("matmul") || name.ends_with(".contract"))
      names.insert(name);
  return names;
}

/// Patterns decline all the time. It counts where a lowering's requirement is unmet, or where a
/// pass did nothing at all and such an op is still there at the end.
std::optional<Headline> declinedContraction(const Trace &trace, const Report &report) {
  const Snapshot *last = trace.steps[trace.lastGoodStep()].ir.get();
  llvm::StringSet<> left = last ? contractionsIn(*last) : llvm::StringSet<>();
  for (auto [index, step, facts] : llvm::enumerate(trace.steps, report.steps))
    for (const TriedOp &op : facts.reasons) {
      bool idle = !step.changed && step.name != "canonicalize";
      if (op.unmet.empty() && !(idle && left.contains(op.op.name)))
        continue;
      llvm::StringRef reason = op.unmet.empty() ? op.attempts.front().reason : op.unmet.front();
      return Headline{uint32_t(index), Tone::Warning,
                      formatText("{0} declined {1}: {2}.", titleOf(trace, index), op.op.text(),
                                 reason.rtrim('.'))};
    }
  return std::nullopt;
}

Headline describeCosts(const Trace &trace, const Report &report, uint32_t step) {
  const std::vector<Conflict> &notes = report.steps[step].conflicts;
  std::string costs = costsText(notes);
  return {step, llvm::any_of(notes, withholdsAllClear) ? Tone::Warning : Tone::Neutral,
          formatText("{0} has the kernel's last layouts.{1}", titleOf(trace, step),
                     costs.empty() ? "" : " It has " + costs + ".")};
}

} // namespace

std::optional<Headline> headlineOf(const Trace &trace, const Report &report) {
  if (trace.steps.empty())
    return std::nullopt;
  for (VerdictKind least : {VerdictKind::Wrong, VerdictKind::Edge})
    if (std::optional<size_t> step = report.firstFinding(trace, least))
      return describeFinding(trace, report, *step);
  if (std::optional<Headline> declined = declinedContraction(trace, report))
    return declined;
  for (auto [index, facts] : llvm::enumerate(report.steps))
    if (!facts.unlowered.empty())
      return Headline{uint32_t(index), Tone::Warning, facts.unlowered.front() + "."};
  if (report.lastLayouts)
    return describeCosts(trace, report, *report.lastLayouts);
  return std::nullopt;
}

} // namespace tilescope
