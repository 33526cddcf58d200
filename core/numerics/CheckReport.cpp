#include "core/numerics/CheckReport.h"

#include "core/numerics/Compare.h"
#include "core/text/PipelineMarks.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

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
          steps[verdict.step.index] = verdict;
      },
      [&](const Evidence &found) {
        llvm::erase_if(evidence,
                       [&](const Evidence &each) { return each.function == found.function; });
        evidence.push_back(found);
      },
      [&](const FailingData &found) { failing = found; },
      [&](const Cause &found) { cause = found; }, [&](const Culprit &found) { culprit = found; },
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
    if (verdict && verdict->kind == VerdictKind::Edge && !firstEdge)
      firstEdge = index;
  }
}

static bool isSame(const std::optional<Verdict> &verdict) {
  return verdict && verdict->kind == VerdictKind::Same;
}

static bool ran(const std::optional<Verdict> &verdict) {
  return verdict && verdict->kind != VerdictKind::NotRun;
}

/// "a, b, c and 4 more".
static std::string firstFew(llvm::ArrayRef<std::string> items) {
  constexpr size_t most = 3;
  std::string text = llvm::join(items.take_front(most), ", ");
  return items.size() > most ? formatText("{0} and {1} more", text, items.size() - most) : text;
}

std::vector<Evidence> CheckReport::unchecked() const {
  std::vector<Evidence> leftOut;
  llvm::copy_if(evidence, std::back_inserter(leftOut),
                [](const Evidence &each) { return !each.problem.empty(); });
  return leftOut;
}

uint32_t CheckReport::dataSets() const {
  return llvm::sum_of(llvm::map_range(evidence, std::mem_fn(&Evidence::dataSets)));
}

llvm::StringRef CheckReport::reference() const {
  auto uses = [&](ReferenceKind kind) {
    return llvm::any_of(
        evidence, [&](const Evidence &each) { return each.dataSets && each.reference == kind; });
  };
  if (uses(ReferenceKind::Compiled))
    return uses(ReferenceKind::Interpreter) ? "mixed" : "compiled";
  return uses(ReferenceKind::Interpreter) ? "interpreter" : "";
}

std::string CheckReport::evidenceLine() const {
  std::vector<std::string> checked, compiled, lowered, neverRan, constant, leftOut;
  auto addOnce = [](std::vector<std::string> &list, std::string item) {
    if (!item.empty() && !llvm::is_contained(list, item))
      list.push_back(std::move(item));
  };
  for (const Evidence &each : evidence) {
    if (!each.problem.empty()) {
      leftOut.push_back(formatText("@{0} ({1})", each.function, each.problem));
      continue;
    }
    checked.push_back("@" + each.function);
    addOnce(each.reference == ReferenceKind::Compiled ? compiled : lowered, each.restsOn);
    for (const OpPlace &place : each.neverRan)
      addOnce(neverRan, describe(place) + (evidence.size() > 1 ? " under @" + each.function : ""));
    for (const std::string &output : each.constantOutputs)
      constant.push_back(evidence.size() > 1 ? formatText("{0} of @{1}", output, each.function)
                                             : output);
  }
  // A branch that a pass adds is as much a gap as one of the input's.
  size_t ofInput = steps.empty() || !steps.front() ? 0 : neverRan.size();
  auto added = llvm::find_if(
      steps, [&](const auto &each) { return each && each->neverRan.size() > ofInput; });
  if (added != steps.end())
    neverRan.push_back(
        formatText("{0} in step {1}", describe((*added)->neverRan.back()), (*added)->step.index));

  std::string line = "No function was checked.";
  if (!checked.empty()) {
    std::string against = reference() == "compiled" ? "compiled code" : "the reference interpreter";
    if (reference() == "mixed")
      against += " and compiled code";
    line = formatText("Checked {0} on {1} data {2} against {3}.", firstFew(checked), dataSets(),
                      dataSets() == 1 ? "set" : "sets", against);
  }
  for (auto [heading, items] : {std::pair("Compiled because", &compiled),
                                {"By their stock lowering:", &lowered},
                                {"Never ran:", &neverRan},
                                {"Constant on all the data:", &constant},
                                {"Left out:", &leftOut}})
    if (!items->empty())
      line += formatText(" {0} {1}.", heading, firstFew(*items));
  return line;
}

bool CheckReport::decided() const {
  return !steps.empty() && !noPassRan && ran(steps.front()) && ran(steps.back()) &&
         unchecked().empty();
}

bool CheckReport::hasHazards() const {
  return llvm::any_of(steps,
                      [](const auto &verdict) { return verdict && !verdict->hazards.empty(); });
}

static std::string withoutFinding(const CheckReport &report, const Trace &trace) {
  llvm::ArrayRef<std::optional<Verdict>> steps = report.steps;
  size_t same = llvm::count_if(steps, isSame);
  if (std::optional<uint32_t> standIn = standInForInput(trace))
    return formatText("Undecided: the log lacks the input, so the first pass is not checked; "
                      "--mlir-print-ir-before-all adds it. {0} of {1} later steps give the first "
                      "dump's results, and none is wrong.",
                      same, steps.size() - 1 - *standIn);
  if (size_t leftOut = report.unchecked().size(); leftOut && leftOut < report.evidence.size())
    return formatText(
        "Undecided: {0} of {1} functions could not be checked, and nothing is wrong in "
        "the others.",
        leftOut, report.evidence.size());
  if (steps.empty() || !isSame(steps.front()))
    return "Undecided: the input could not be checked, and nothing is wrong in the steps that ran.";
  if (report.noPassRan)
    return "Undecided: no pass found an op to run on, so none was checked.";
  if (!report.decided())
    return formatText("Undecided: the last step could not be checked. {0} of {1} steps give the "
                      "input's results, and none is wrong.",
                      same, steps.size());
  if (steps.size() == 1 && !trace.against)
    return "The input runs. The pipeline has no steps to compare with it.";
  if (same == steps.size())
    return formatText("Every step gives {0}{1}.",
                      trace.against ? "the results of " + trace.against->name
                                    : "the input's results",
                      report.hasHazards() ? ", but there are hazards" : "");
  return formatText("The last step gives the input's results; {0} of {1} steps did not run.",
                    steps.size() - same, steps.size());
}

std::vector<std::string> CheckReport::conclusion(const Trace &trace) const {
  std::optional<uint32_t> first = firstFinding();
  if (!first)
    return {withoutFinding(*this, trace)};

  std::vector<std::string> lines{formatText(
      firstWrong ? "The first wrong step is {0} ({1}): {2}."
                 : "No step is wrong on ordinary data, but step {0} ({1}) is on the edge: {2}.",
      *first, trace.steps[*first].name, explain(*steps[*first]))};
  uint32_t suspect = *first;
  while (suspect > standInForInput(trace).value_or(0) + 1 && !ran(steps[suspect - 1]))
    --suspect;
  if (suspect < *first)
    lines.push_back(formatText(
        "The fault may lie as early as step {0}: the steps from there could not run.", suspect));
  if (culprit) {
    std::string line = culprit->line ? formatText(", line {0}", culprit->line) : "";
    std::string range = culprit->earliest ? formatText("; the IR from {0} up to there does not run",
                                                       culprit->earliest->text())
                                          : "";
    lines.push_back(formatText("Within it, the results {4} from {0} ({1}{2}){3}.",
                               culprit->verdict.step.text(), culprit->name, line, range,
                               firstWrong ? "are wrong" : "are on the edge"));
  }
  if (cause)
    lines.push_back(formatText("In it, {0} {1}.", describe(cause->place), cause->role));
  if (firstWrong && firstEdge && firstEdge < firstWrong)
    lines.push_back(formatText("Before it, step {0} ({1}) is on the edge: {2}.", *firstEdge,
                               trace.steps[*firstEdge].name, explain(*steps[*firstEdge])));
  return lines;
}

std::string explain(const Verdict &verdict) {
  if (verdict.entry.empty() || verdict.reason.empty())
    return verdict.reason;
  std::string length = verdict.svlBits ? formatText(" at {0} bits", verdict.svlBits) : "";
  return formatText("@{0}{1}: {2}", verdict.entry, length, verdict.reason);
}

bool forfeitsSpeed(const Verdict &verdict) {
  return verdict.kind == VerdictKind::Wrong || !verdict.hazards.empty();
}

std::string describeForfeit(const Verdict &verdict) {
  if (verdict.differs() || verdict.hazards.empty())
    return formatText("{0}: {1}", verdictName(verdict.kind), explain(verdict));
  return "hazard: " + describe(verdict.hazards.front());
}

} // namespace tilescope
