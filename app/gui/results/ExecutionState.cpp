// The Run menu, and the requests that it has started.
#include "app/gui/results/ExecutionState.h"

#include "app/gui/Extensions.h"

namespace tilescope::gui {

RunSettings &ExecutionState::settings(App &app) {
  RunSettings defaults{.execution = {.seed = app.seed}};
  return settingsByPath.try_emplace(app.run()->options().path, defaults).first->second;
}

Executing &ExecutionState::executing(App &app) {
  std::erase_if(executingByRun, [&](const auto &entry) {
    return llvm::none_of(app.session.allRuns(),
                         [&](const auto &run) { return run->id() == entry.first; });
  });
  return executingByRun[app.run()->id()];
}

const CheckReport *ExecutionState::lastReport(const Run &run) const {
  auto found = executingByRun.find(run.id());
  return found != executingByRun.end() && found->second.report ? &*found->second.report : nullptr;
}

const FailingData *ExecutionState::failingData(App &app) {
  return failingDataFor(*app.run(), settings(app), lastReport(*app.run()),
                        app.selection().step.index);
}

ExecuteRequest ExecutionState::outputsRequest(App &app) {
  const StepRef &step = app.selection().step;
  const FailingData *failing = executing(app).usualInputs ? nullptr : failingData(app);
  ExecuteRequest request =
      executeRequest(*app.run(), settings(app), step, {.bench = !failing, .compare = true});
  const CheckReport *report = lastReport(*app.run());
  std::string found = report ? entryOfFinding(*report, step.index) : "";
  if (failing)
    useData(request, *failing);
  else if (!found.empty() && settings(app).execution.entry.empty())
    request.settings.entry = found;
  return request;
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
  app.run()->forget(state.outputsRequest(app));
  state.executing(app).running = true;
}

void startCheck(App &app) {
  Executing &executing = bringUp(app, ResultsView::Outputs).executing(app);
  if (executing.check)
    app.run()->forget(*executing.check);
  executing.check.reset();
  executing.report.reset();
  executing.checkWanted = true;
  executing.checkWaited = executing.usualInputs = false;
}

void startInspection(App &app) {
  ExecutionState &state = bringUp(app, ResultsView::Value);
  const Selection &selection = app.selection();
  std::optional<InspectRequest> &inspection = state.executing(app).inspection;
  inspection = inspectRequest(*app.run(), state.settings(app), selection.step, selection.value,
                              selection.line);
  app.run()->forget(*inspection);
}

const CheckReport *checkReport(App &app) {
  Run &run = *app.run();
  auto &state = app.state<ExecutionState>();
  Executing &executing = state.executing(app);
  executing.checkWaited |= executing.checkWanted && !run.feed().done();
  if (run.feed().done() && std::exchange(executing.checkWanted, false)) {
    // Cancelling the passes also cancels the check that waits for them.
    bool cancelled = executing.checkWaited && llvm::any_of(run.trace().steps, [](const Step &step) {
                       return step.status == StepStatus::Cancelled;
                     });
    if (!cancelled)
      executing.check = checkRequest(run, state.settings(app));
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
    if (report.firstFinding())
      app.later([&app, step = *report.firstFinding()] { app.stepTo({step}); });
  }
  return &report;
}

namespace {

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

} // namespace
} // namespace tilescope::gui
