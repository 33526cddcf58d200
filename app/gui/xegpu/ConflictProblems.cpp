// Puts the XeGPU layout conflicts of every step under Problems and on the timeline, with their
// repairs.
#include "app/gui/Extensions.h"
#include "core/analysis/RepairedPipeline.h"
#include "core/model/requests/ConflictsRequest.h"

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
  if (trace.program.replayable && !mentions(trace.program.source.bytes) &&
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
  bool replayable = trace.program.replayable;
  // The steps of a log cannot be run again, so its repair starts from the step's text.
  OpenOptions options =
      app.withPipeline(replayable ? repairedPipeline(trace.program.passes, step, repair)
                                  : repairedPipeline({}, 0, repair));
  if (!replayable)
    options.text = trace.steps[step].ir->text().str();
  app.openBeside(std::move(options));
  app.select({replayable ? step + 1 : 1}, 0);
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

/// A conflict that lasts is listed once: at the selected step if it is there, else where it began.
void collect(App &app, Run &run, std::vector<Problem> &problems) {
  std::set<std::tuple<uint32_t, std::string, std::string>> listed;
  auto add = [&](const ConflictsAtStep &answer, const StepRef &step) {
    auto key = [](const Conflict &each) { return std::tuple(each.line, each.level, each.cause); };
    for (const Conflict &conflict : answer.found)
      if (!listed.contains(key(conflict)))
        problems.push_back(toProblem(conflict, step));
    for (const Conflict &conflict : answer.found)
      listed.insert(key(conflict));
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
