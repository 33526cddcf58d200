// The Run menu, and what a check shows outside the Results pane.
#include "app/gui/results/ExecutionState.h"

#include "app/gui/Extensions.h"
#include "core/numerics/Compare.h"
#include "core/numerics/Sweep.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {

ExecutionState::Choices &ExecutionState::choices(App &app) {
  return choicesByPath.try_emplace(app.run()->options().path, Choices{{.seed = app.seed}})
      .first->second;
}

Executing &ExecutionState::executing(App &app) {
  std::erase_if(executingByRun, [&](const auto &entry) {
    return llvm::none_of(app.session.allRuns(),
                         [&](const auto &run) { return run->id() == entry.first; });
  });
  return executingByRun[app.run()->id()];
}

ExecutionSettings ExecutionState::settings(App &app) {
  ExecutionSettings result = choices(app).settings;
  result.timeoutSeconds = app.run()->options().timeoutSeconds;
  if (result.entry.empty())
    result.entry = app.run()->trace().choice.entry;
  return result;
}

const Verdict *ExecutionState::wrongVerdict(App &app, uint32_t step) {
  const std::optional<CheckReport> &report = executing(app).report;
  if (!report || step >= report->steps.size())
    return nullptr;
  const std::optional<Verdict> &verdict = report->steps[step];
  return verdict && verdict->kind == VerdictKind::Wrong ? &*verdict : nullptr;
}

ExecuteRequest ExecutionState::executeRequest(App &app) {
  ExecuteRequest request{app.selection().step, settings(app), /*bench=*/true, /*compare=*/true,
                         choices(app).tolerance};
  // A check tries several functions. The one to look at is the one that it found wrong.
  const std::optional<CheckReport> &report = executing(app).report;
  const Verdict *wrong = wrongVerdict(app, request.step.index);
  if (!wrong && report && report->firstWrong)
    wrong = wrongVerdict(app, *report->firstWrong);
  if (wrong && request.settings.entry.empty())
    request.settings.entry = wrong->entry;
  return request;
}

CheckRequest ExecutionState::checkRequest(App &app) {
  CheckRequest request{settings(app), choices(app).tolerance, app.run()->trace().lastGoodStep()};
  if (choices(app).sweepLengths)
    request.lengths = {128, 256, 512, 1024, 2048};
  return request;
}

std::string capitalized(std::string text) {
  if (!text.empty())
    text[0] = llvm::toUpper(text[0]);
  return text;
}

static ExecutionState &bringUp(App &app, ResultsView view) {
  auto &state = app.state<ExecutionState>();
  app.pane = "results";
  state.view = view;
  ++state.generation;
  return state;
}

void startExecution(App &app) {
  ExecutionState &state = bringUp(app, ResultsView::Outputs);
  app.run()->forget(state.executeRequest(app));
  state.executing(app).running = true;
}

void startCheck(App &app) {
  Executing &executing = bringUp(app, ResultsView::Outputs).executing(app);
  if (executing.check)
    app.run()->forget(*executing.check);
  executing.check.reset();
  executing.report.reset();
  executing.checkWanted = true;
}

void startInspection(App &app) {
  ExecutionState &state = bringUp(app, ResultsView::Value);
  const Selection &selection = app.selection();
  std::optional<InspectRequest> &inspection = state.executing(app).inspection;
  inspection = InspectRequest{selection.step, state.settings(app), selection.value, selection.line};
  app.run()->forget(*inspection);
}

void startSweep(App &app) {
  ExecutionState &state = bringUp(app, ResultsView::Sweep);
  SweepRequest request{state.settings(app), state.choices(app).tolerance};
  if (llvm::Error error =
          sweepCandidates(app.run()->trace().choice.text).moveInto(request.candidates))
    return app.report(std::move(error));
  app.run()->forget(request);
  state.executing(app).sweep = std::move(request);
}

const CheckReport *checkReport(App &app) {
  Run &run = *app.run();
  auto &state = app.state<ExecutionState>();
  Executing &executing = state.executing(app);
  if (executing.checkWanted && run.feed().done()) {
    executing.checkWanted = false;
    executing.check = state.checkRequest(app);
  }
  if (!executing.check)
    return nullptr;

  const Reply<CheckRequest::Answer> &reply = run.ask(*executing.check);
  std::pair progress(reply.answers.size(), reply.done());
  if (executing.report && executing.reportedUpTo == progress)
    return &*executing.report;
  executing.reportedUpTo = progress;
  const CheckReport &report = executing.report.emplace(reply.answers, run.trace(), reply.done());
  if (reply.succeeded()) {
    executing.running = true;
    if (report.firstWrong)
      app.later([&app, step = *report.firstWrong] { app.stepTo({step}); });
  }
  return &report;
}

namespace {

std::optional<TimelineMark> verdictMark(App &app, Run &run, uint32_t step) {
  const CheckReport *report = checkReport(app);
  if (!report || step >= report->steps.size() || !report->steps[step])
    return std::nullopt;
  // Without the input, a log's first dump is what the others are held to.
  std::optional<uint32_t> standIn = standInForInput(run.trace());
  if (step < standIn)
    return std::nullopt;
  const Verdict &verdict = *report->steps[step];
  std::string reason = capitalized(explain(verdict));
  if (verdict.kind == VerdictKind::Wrong)
    return TimelineMark{"wrong", Tone::Bad, reason};
  if (verdict.backend && step == standIn && verdict.hazards.empty())
    return TimelineMark{"reference", Tone::Neutral, reason};
  if (verdict.kind == VerdictKind::NotRun)
    return TimelineMark{"not run", Tone::Warning, reason};
  if (!verdict.hazards.empty())
    return TimelineMark{"hazard", Tone::Warning, capitalized(describe(verdict.hazards.front()))};
  return TimelineMark{"same", Tone::Good,
                      formatText("It gives the {0}'s results ({1}). {2}",
                                 standIn ? "first dump" : "input", verdict.backend.name, reason)};
}

void collectProblems(App &app, Run &, std::vector<Problem> &problems) {
  const CheckReport *report = checkReport(app);
  if (!report)
    return;
  auto add = [&](Severity severity, const StepRef &step, std::string message) {
    problems.push_back(
        {.severity = severity, .step = step, .message = std::move(message), .pane = "results"});
  };
  if (report->firstWrong)
    add(Severity::Error, {*report->firstWrong},
        "First wrong step: " + explain(*report->steps[*report->firstWrong]));
  if (const std::optional<Culprit> &culprit = report->culprit)
    add(Severity::Error, culprit->verdict.step,
        formatText("The results are wrong from {0} on", culprit->name));
  std::vector<Hazard> listed;
  for (const std::optional<Verdict> &verdict : report->steps)
    for (const Hazard &hazard :
         verdict ? llvm::ArrayRef(verdict->hazards) : llvm::ArrayRef<Hazard>())
      if (!llvm::is_contained(listed, hazard))
        add(Severity::Error, verdict->step, capitalized(describe(listed.emplace_back(hazard))));
}

Commands commands{
    {.id = "run.run",
     .menu = "Run",
     .title = "Run",
     .shortcuts = "F5",
     .run = startExecution,
     .order = 100,
     .inToolbar = true},
    {.id = "run.check",
     .menu = "Run",
     .title = "Check",
     .shortcuts = "F7",
     .run = startCheck,
     .order = 110,
     .inToolbar = true},
    {.id = "run.inspect",
     .menu = "Run",
     .title = "Inspect value",
     .shortcuts = "Ctrl+I",
     .run = startInspection,
     .enabled =
         [](App &app) {
           return app.run() && llvm::StringRef(app.selection().value).starts_with("%");
         },
     .order = 120,
     .inContextMenu = true},
    {.id = "run.sweep",
     .menu = "Run",
     .title = "Sweep block and tile sizes",
     .run = startSweep,
     .order = 130},
    {.id = "run.inputs",
     .menu = "Run",
     .title = "Inputs and tolerance",
     .run = [](App &app) { bringUp(app, ResultsView::Inputs); },
     .order = 140},
};
Registered<TimelineMarkSource> marks({verdictMark});
Registered<ProblemSource> problems({collectProblems});

} // namespace
} // namespace tilescope::gui
