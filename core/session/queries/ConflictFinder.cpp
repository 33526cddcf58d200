#include "core/session/queries/ConflictFinder.h"

#include "core/model/Profile.h"
#include "core/model/TargetDescriptor.h"
#include "core/session/queries/Complaints.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tilescope {

ConflictsRequest conflictsRequest(const Trace &trace) {
  ConflictsRequest request;
  if (trace.program.has(Capability::Passes) && !mayHaveConflicts(trace.program.source.bytes) &&
      !mayHaveConflicts(pipelineText(trace.program.passes)))
    return request;
  for (auto [index, step] : llvm::enumerate(trace.steps))
    if (step.status == StepStatus::Ok && step.ir && (index == 0 || step.changed) &&
        mayHaveConflicts(step.ir->text()))
      request.steps.push_back({uint32_t(index)});
  return request;
}

std::optional<Mark> conflictMark(llvm::ArrayRef<Conflict> found) {
  size_t count = llvm::count_if(found, [](const Conflict &each) { return !each.note; });
  if (count == 0)
    return std::nullopt;
  return Mark{count == 1 ? "conflict" : formatText("{0} conflicts", count), Tone::Bad,
              found.front().message};
}

bool withholdsAllClear(const Conflict &note) {
  return note.cause == ConflictCause::Banks || note.level == "unknown";
}

std::string costsText(llvm::ArrayRef<Conflict> found) {
  size_t banks = 0, conversions = 0, unknown = 0;
  for (const Conflict &each : found) {
    banks += each.cause == ConflictCause::Banks;
    conversions += each.note && each.cause == ConflictCause::Conversion && each.moved;
    unknown += each.level == "unknown";
  }
  std::vector<std::string> parts;
  if (banks)
    parts.push_back(countOf(banks, "access", "accesses") + " with bank conflicts");
  if (conversions)
    parts.push_back(countOf(conversions, "conversion that moves", "conversions that move") +
                    " data");
  if (unknown)
    parts.push_back(countOf(unknown, "op") + " of unknown cost");
  if (parts.size() > 1)
    parts.back().insert(0, "and ");
  return llvm::join(parts, parts.size() > 2 ? ", " : " ");
}

llvm::ArrayRef<ConflictsAtStep> ConflictFinder::answers(Run &run) {
  if (!run.feed().done())
    return {};
  if (std::exchange(runId, run.id()) != run.id())
    request = conflictsRequest(run.trace());
  if (request.steps.empty())
    return {};
  return run.ask(request).answers;
}

const ConflictsAtStep *ConflictFinder::answerAt(Run &run, uint32_t index) {
  const std::vector<Step> &steps = run.trace().steps;
  if (index >= steps.size() || steps[index].status != StepStatus::Ok)
    return nullptr;
  while (index > 0 && !steps[index].changed)
    --index;
  for (const ConflictsAtStep &answer : answers(run))
    if (answer.step.index == index)
      return &answer;
  return nullptr;
}

static Problem toProblem(const Conflict &conflict, const StepRef &step) {
  Problem problem{conflict.note ? Severity::Note : Severity::Error, step, conflict.printedLine,
                  conflict.note ? conflict.message
                                : conflict.level + " conflict: " + conflict.message};
  problem.line = conflict.line;
  if (step.children.empty())
    problem.complaint = complaintOf(conflict, step.index);
  if (!conflict.sides.empty() && !conflict.name.empty())
    problem.detail = formatText("{0,-6} {1}\n", "Value", conflict.name);
  for (const ConflictSide &side : conflict.sides)
    problem.detail += formatText("{0,-6} {1}\n", side.role, side.definition());
  if (!conflict.sides.empty())
    problem.pane = "layout";
  if (step.children.empty())
    for (const ConflictRepair &repair : conflict.repairs)
      problem.remedies.push_back(
          {Remedy::Repair, formatText("{0} ({1})", repair.title, repair.cost), repair});
  return problem;
}

/// What a conflict keeps from step to step.
static auto keyOf(const Conflict &conflict) {
  return std::tuple(conflict.line, conflict.level, conflict.cause);
}

/// The steps after `index` that apply a repair.
static std::vector<uint32_t> repairsAfter(const Trace &trace, uint32_t index) {
  std::vector<uint32_t> repairs;
  while (++index < trace.steps.size())
    if (findRepairPass(trace.steps[index].name) && trace.steps[index].status == StepStatus::Ok)
      repairs.push_back(index);
  return repairs;
}

std::optional<uint32_t> ConflictFinder::repairedBy(Run &run, const Conflict &conflict,
                                                   llvm::ArrayRef<uint32_t> repairs) {
  auto isIt = [&](const Conflict &each) { return !each.note && keyOf(each) == keyOf(conflict); };
  for (uint32_t step : repairs)
    if (const ConflictsAtStep *after = answerAt(run, step);
        after && llvm::none_of(after->found, isIt))
      return step;
  return std::nullopt;
}

void ConflictFinder::findRepairsOnInput(Run &run, const Conflict &conflict, Problem &problem) {
  const ConflictsAtStep *input = answerAt(run, 0);
  const Program &program = run.trace().program;
  if (!input || !program.has(Capability::Passes) || run.options().text ||
      program.source.name != run.options().path || isBytecode(program.source.bytes))
    return;
  // An op may have several conflicts of one sort.
  auto isIt = [&](const Conflict &each) {
    return &each == &conflict ||
           (problem.step.index > 0 && keyOf(each) == keyOf(conflict) && each.name == conflict.name);
  };
  for (const Conflict &own : llvm::make_filter_range(input->found, isIt))
    for (Remedy &remedy : problem.remedies)
      if (auto same = std::ranges::find(own.repairs, remedy.repair.title, &ConflictRepair::title);
          same != own.repairs.end())
        remedy.passOnInput = same->pass;
}

static Problem toRepairedNote(Conflict conflict, const StepRef &step, uint32_t repairStep) {
  conflict.note = true;
  conflict.message = formatText("Repaired by step {0}: {1}", repairStep, conflict.message);
  conflict.repairs.clear();
  return toProblem(conflict, step);
}

/// Another compiler makes dozens of conversions on its way and takes most of them back, and no pass
/// of it can be run to reduce one.
static bool isCostInText(const Run &run, const Conflict &conflict) {
  return conflict.note && !run.trace().program.has(Capability::Passes) &&
         (conflict.cause == ConflictCause::Conversion || conflict.cause == ConflictCause::Banks);
}

std::vector<Problem> ConflictFinder::problems(Run &run, const StepRef &selected) {
  std::vector<Problem> problems;
  // A conflict that comes back after its repair has a row of each sort.
  std::set<std::pair<decltype(keyOf({})), bool>> listed;
  const ConflictsAtStep *lastWithFindings = nullptr;
  for (const ConflictsAtStep &answer : answers(run))
    if (!answer.found.empty())
      lastWithFindings = &answer;
  auto add = [&](const ConflictsAtStep &answer, const StepRef &step) {
    std::vector<uint32_t> repairs = repairsAfter(run.trace(), step.index);
    decltype(listed) added;
    for (const Conflict &conflict : answer.found) {
      std::optional<uint32_t> repairStep =
          conflict.note ? std::nullopt : repairedBy(run, conflict, repairs);
      std::pair key(keyOf(conflict), repairStep.has_value());
      if (listed.contains(key) || (!repairs.empty() && !repairStep) ||
          (isCostInText(run, conflict) && step != selected && &answer != lastWithFindings))
        continue;
      problems.push_back(repairStep ? toRepairedNote(conflict, step, *repairStep)
                                    : toProblem(conflict, step));
      findRepairsOnInput(run, conflict, problems.back());
      if (isCostInText(run, conflict))
        problems.back().complaint.reset();
      added.insert(key);
    }
    listed.merge(added);
  };
  if (answers(run).empty())
    return {};
  if (const ConflictsAtStep *here = selected.children.empty()
                                        ? answerAt(run, selected.index)
                                        : run.ask(ConflictsRequest{{selected}}).answer())
    add(*here, selected);
  for (const ConflictsAtStep &answer : answers(run))
    add(answer, answer.step);
  return problems;
}

std::optional<Mark> ConflictFinder::markOf(Run &run, uint32_t step) {
  const ConflictsAtStep *answer = answerAt(run, step);
  if (!answer || answer->step.index != step)
    return std::nullopt;
  std::vector<uint32_t> repairs = repairsAfter(run.trace(), step);
  std::vector<Conflict> open;
  std::optional<uint32_t> lastRepair;
  for (const Conflict &conflict : answer->found)
    if (auto repair = conflict.note ? std::nullopt : repairedBy(run, conflict, repairs))
      lastRepair = std::max(lastRepair, repair);
    else if (!conflict.note)
      open.push_back(conflict);
  // The step's own IR still has the conflict, so it keeps a badge.
  if (open.empty() && lastRepair)
    return Mark{"repaired", Tone::Neutral,
                formatText("This step has a conflict that step {0} repairs.", *lastRepair)};
  return conflictMark(open);
}

} // namespace tilescope
