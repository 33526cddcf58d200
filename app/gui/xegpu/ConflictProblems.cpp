// Puts the XeGPU layout conflicts of every step under Problems and on the timeline, with their
// repairs.
#include "app/gui/Extensions.h"
#include "core/protocol/requests/ConflictsRequest.h"
#include "core/text/RepairedPipeline.h"

#include <set>

namespace tilescope::gui {
namespace {

/// Which steps of a run are worth asking about.
struct CheckedSteps {
  uint64_t run = 0;
  ConflictsRequest request;
};

ConflictsRequest requestFor(const Trace &trace) {
  auto mentions = [](llvm::StringRef text) { return text.contains("xegpu"); };
  ConflictsRequest request;
  if (trace.program.has(Capability::Passes) && !mentions(trace.program.source.bytes) &&
      !mentions(pipelineText(trace.program.passes)))
    return request;
  for (auto [index, step] : llvm::enumerate(trace.steps))
    if (step.status == StepStatus::Ok && step.ir && (index == 0 || step.changed) &&
        mentions(step.ir->text()))
      request.steps.push_back({uint32_t(index)});
  return request;
}

llvm::ArrayRef<ConflictsAtStep> answersOf(App &app, Run &run) {
  if (!run.feed().done())
    return {};
  auto &checked = app.state<CheckedSteps>();
  if (checked.run != run.id())
    checked = {run.id(), requestFor(run.trace())};
  if (checked.request.steps.empty())
    return {};
  return run.ask(checked.request).answers;
}

/// A step that changed nothing has the conflicts of the one before.
const ConflictsAtStep *answerAt(App &app, Run &run, uint32_t index) {
  const std::vector<Step> &steps = run.trace().steps;
  if (index >= steps.size() || steps[index].status != StepStatus::Ok)
    return nullptr;
  while (index > 0 && !steps[index].changed)
    --index;
  for (const ConflictsAtStep &answer : answersOf(app, run))
    if (answer.step.index == index)
      return &answer;
  return nullptr;
}

void applyRepair(App &app, uint32_t step, const ConflictRepair &repair) {
  const Trace &trace = app.run()->trace();
  bool hasPasses = trace.program.has(Capability::Passes);
  // The steps of a log cannot be run again, so its repair starts from the step's text.
  OpenOptions options =
      app.withPipeline(hasPasses ? repairedPipeline(trace.program.passes, step, repair)
                                 : repairedPipeline({}, 0, repair));
  if (!hasPasses)
    options.text = trace.steps[step].ir->text().str();
  app.openBeside(std::move(options));
  app.select({hasPasses ? step + 1 : 1}, 0);
  app.notify("Opened a new run with the repair. Check (F7) says whether the numbers are right.");
}

Problem toProblem(const Conflict &conflict, const StepRef &step) {
  Problem problem{conflict.note ? Severity::Note : Severity::Error, step, conflict.printedLine,
                  conflict.note ? conflict.message
                                : conflict.level + " conflict: " + conflict.message};
  problem.line = conflict.line;
  for (const ConflictSide &side : conflict.sides)
    problem.detail += formatText("{0,-6} {1}\n", side.role, side.attribute);
  if (!conflict.sides.empty())
    problem.pane = "layout";
  if (step.children.empty())
    for (const ConflictRepair &repair : conflict.repairs)
      problem.actions.push_back(
          {formatText("{0} ({1})", repair.title, repair.cost),
           [index = step.index, repair](App &app) { applyRepair(app, index, repair); }});
  return problem;
}

/// What a conflict keeps from step to step.
auto keyOf(const Conflict &conflict) {
  return std::tuple(conflict.line, conflict.level, conflict.cause);
}

/// The steps after `index` that apply a repair.
std::vector<uint32_t> repairsAfter(const Trace &trace, uint32_t index) {
  std::vector<uint32_t> repairs;
  while (++index < trace.steps.size())
    if (trace.steps[index].name == repairPassName && trace.steps[index].status == StepStatus::Ok)
      repairs.push_back(index);
  return repairs;
}

/// The first of `repairs` whose IR is known to be without `conflict`.
std::optional<uint32_t> repairedBy(App &app, Run &run, const Conflict &conflict,
                                   llvm::ArrayRef<uint32_t> repairs) {
  auto isIt = [&](const Conflict &each) { return !each.note && keyOf(each) == keyOf(conflict); };
  for (uint32_t step : repairs)
    if (const ConflictsAtStep *after = answerAt(app, run, step);
        after && llvm::none_of(after->found, isIt))
      return step;
  return std::nullopt;
}

Problem toRepairedNote(Conflict conflict, const StepRef &step, uint32_t repairStep) {
  conflict.note = true;
  conflict.message = formatText("Repaired by step {0}: {1}", repairStep, conflict.message);
  conflict.repairs.clear();
  return toProblem(conflict, step);
}

/// A conflict that lasts is listed once: at the selected step if it is there, else where it began.
/// What outlasts a repair is listed after it, so that the next repair builds on that one.
void collect(App &app, Run &run, std::vector<Problem> &problems) {
  // A conflict that comes back after its repair has a row of each sort.
  std::set<std::pair<decltype(keyOf({})), bool>> listed;
  auto add = [&](const ConflictsAtStep &answer, const StepRef &step) {
    std::vector<uint32_t> repairs = repairsAfter(run.trace(), step.index);
    decltype(listed) added;
    for (const Conflict &conflict : answer.found) {
      std::optional<uint32_t> repairStep =
          conflict.note ? std::nullopt : repairedBy(app, run, conflict, repairs);
      std::pair key(keyOf(conflict), repairStep.has_value());
      if (listed.contains(key) || (!repairs.empty() && !repairStep))
        continue;
      problems.push_back(repairStep ? toRepairedNote(conflict, step, *repairStep)
                                    : toProblem(conflict, step));
      added.insert(key);
    }
    listed.merge(added);
  };
  const StepRef &selected = app.selection().step;
  if (answersOf(app, run).empty())
    return;
  if (const ConflictsAtStep *here = selected.children.empty()
                                        ? answerAt(app, run, selected.index)
                                        : run.ask(ConflictsRequest{{selected}}).answer())
    add(*here, selected);
  for (const ConflictsAtStep &answer : answersOf(app, run))
    add(answer, answer.step);
}

std::optional<TimelineMark> markOf(App &app, Run &run, uint32_t step) {
  const ConflictsAtStep *answer = answerAt(app, run, step);
  if (!answer || answer->step.index != step)
    return std::nullopt;
  size_t count = llvm::count_if(answer->found, [](const Conflict &each) { return !each.note; });
  if (count == 0)
    return std::nullopt;
  return TimelineMark{count == 1 ? "conflict" : formatText("{0} conflicts", count), Tone::Bad,
                      answer->found.front().message};
}

Registered<ProblemSource> problems({collect});
Registered<TimelineMarkSource> marks({markOf});

} // namespace
} // namespace tilescope::gui
