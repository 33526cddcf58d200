// Shows a finding as it shrinks, and hands over the test and the report.
#include "app/gui/reduce/Reducing.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/Reductions.h"

namespace tilescope::gui {
namespace {

/// It outlives its run, which the result replaces on screen.
struct Reducing {
  /// Set while the work goes on.
  std::optional<ReduceRequest> request;
  uint64_t runId = 0;
  std::string activity;
  /// Why it ended before it was through, or empty.
  std::string problem;
  std::optional<Reduction> best;
  std::shared_ptr<const Snapshot> test;
  /// Whether the user has saved or copied `best`.
  bool kept = false;
  /// How to open `best` as a run.
  std::optional<OpenOptions> result;
  CodeView code;
};

Run *runOf(App &app, const Reducing &reducing) {
  for (const std::unique_ptr<Run> &run : app.session.allRuns())
    if (run->id() == reducing.runId)
      return run.get();
  return nullptr;
}

OpenOptions optionsOfResult(const Run &run, const Reduction &reduction) {
  OpenOptions options = optionsForPart(run, "<reduced>", reduction.test,
                                       reduction.pipeline.empty() ? "none" : reduction.pipeline);
  if (reduction.finding == FindingKind::Hang)
    options.timeoutSeconds = 2;
  return options;
}

void openResult(App &app) {
  app.openBeside(*app.state<Reducing>().result);
  app.select({}, 0);
}

/// Whether the user is waiting for the result, and has not turned to something else.
bool isWatching(App &app, const Reducing &reducing) {
  return app.pane == "reduce" && app.run() && app.run()->id() == reducing.runId &&
         !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup) && !ImGui::IsAnyItemActive();
}

/// Ends the work, and opens the best so far unless that would interrupt the user.
void finish(App &app, std::string problem) {
  auto &reducing = app.state<Reducing>();
  ReduceRequest request = *std::exchange(reducing.request, std::nullopt);
  reducing.problem = std::move(problem);
  if (Run *run = runOf(app, reducing))
    run->forget(request);
  if (!reducing.best)
    return;
  if (isWatching(app, reducing))
    openResult(app);
  else
    app.notify("The reduced test is in the Reduce pane");
}

void stop(App &app) {
  finish(app, app.state<Reducing>().best ? "Stopped. This is the smallest so far." : "Stopped.");
}

void follow(App &app) {
  auto &reducing = app.state<Reducing>();
  if (!reducing.request)
    return;
  Run *run = runOf(app, reducing);
  if (!run)
    return finish(app, "It stopped when its run was closed or reloaded.");
  const Reply<Reduction> &reply = run->ask(*reducing.request);
  reducing.activity = reply.activity;
  if (!reply.answers.empty()) {
    reducing.best = reply.answers.back();
    if (!reducing.test || reducing.test->text() != reducing.best->test) {
      reducing.test = std::make_shared<Snapshot>(reducing.best->test);
      reducing.kept = false;
      reducing.result = optionsOfResult(*run, *reducing.best);
    }
  }
  if (reply.done())
    finish(app, reply.succeeded() ? "" : capitalized(reply.problem()));
}

void drawHandover(App &app, Reducing &reducing) {
  const Reduction &best = *reducing.best;
  auto markKept = [&reducing] { reducing.kept = true; };
  auto offer = [](llvm::StringRef text, Look look = Look::Normal) {
    sameLineIfFits(buttonWidth(text));
    return button(text, look);
  };
  if (button("Copy the report", reducing.request ? Look::Normal : Look::Primary)) {
    copyToClipboard(bugReport(best));
    app.notify("Copied a bug report in Markdown");
    markKept();
  }
  if (offer("Save the test…"))
    saveFile(app, "Save the test", "small.mlir", best.test, markKept);
  if (offer("Save the report…"))
    saveFile(app, "Save the report", "bug.md", bugReport(best), markKept);
  if (!reducing.request && app.run()->options().text != best.test && offer("Open as a run"))
    openResult(app);
}

void drawReduce(App &app) {
  auto &reducing = app.state<Reducing>();
  if (reducing.request) {
    if (button("Stop", Look::Primary))
      stop(app);
    ImGui::SameLine();
    spinner();
    ImGui::SameLine();
    label(reducing.activity.empty() ? "Starting" : reducing.activity, theme().muted);
    probe("reduce progress", reducing.activity);
  }
  if (!reducing.problem.empty())
    callout(reducing.problem, Tone::Warning);
  if (!reducing.best)
    return;
  const Reduction &best = *reducing.best;
  heading(describeProgress(best));
  paragraph(best.summary + ".");
  if (!best.culprit.empty())
    paragraph("At fault: " + best.culprit + ".", theme().muted);
  probe("reduction", (best.complete ? "complete: " : "so far: ") + describeProgress(best));
  if (!best.doubt.empty())
    callout("Not seen to fail with stock tools: " + best.doubt + ".", Tone::Warning);
  drawHandover(app, reducing);
  reducing.code.draw("test", reducing.test);
}

bool hasReduction(App &app) {
  const auto &reducing = app.state<Reducing>();
  return reducing.request || reducing.best || !reducing.problem.empty();
}

const Complaint *firstComplaint(App &app) {
  for (const Problem &row : app.state<Problems>().rows)
    if (app.run() && row.complaint)
      return &*row.complaint;
  return nullptr;
}

void startOrStop(App &app) {
  if (app.state<Reducing>().request)
    return stop(app);
  startReducing(app, *firstComplaint(app));
}

constexpr const char *reducingAnother = "Reducing another finding";

std::string unsavedReduction(App &app, const Leaving &leaving) {
  const auto &reducing = app.state<Reducing>();
  bool loses = leaving.runs == Leaving::Runs::All || leaving.action == reducingAnother;
  return loses && reducing.best && !reducing.kept ? "the reduced test" : "";
}

Registered<Overlay> overlay({follow});
Registered<Guard> guard({unsavedReduction});
Registered<Pane> pane({.id = "reduce",
                       .title = "Reduce",
                       .order = 90,
                       .draw = drawReduce,
                       .help = "The smallest test that shows a finding, and its bug report",
                       .visible = hasReduction});
Registered<Command> command(
    {.id = "run.reduce",
     .menu = "Run",
     .title = "Reduce the first finding, or stop reducing",
     .shortcuts = "Shift+F7",
     .run = startOrStop,
     .enabled = [](App &app) { return app.state<Reducing>().request || firstComplaint(app); },
     .order = 600});

void startNow(App &app, const Complaint &complaint) {
  llvm::Expected<ReduceRequest> request = reduceRequest(
      *app.run(), app.state<ExecutionState>().settings(app), complaint, checkReport(app));
  if (!request)
    return app.report(request.takeError());
  auto &reducing = app.state<Reducing>();
  if (Run *former = runOf(app, reducing); former && reducing.request)
    former->forget(*reducing.request);
  reducing.request = std::move(*request);
  reducing.runId = app.run()->id();
  reducing.activity = reducing.problem = "";
  reducing.best.reset();
  reducing.test.reset();
  app.pane = "reduce";
}

} // namespace

void startReducing(App &app, const Complaint &complaint) {
  const auto &reducing = app.state<Reducing>();
  if (!reducing.best || reducing.kept)
    return startNow(app, complaint);
  app.unlessUnsaved([&app, complaint] { startNow(app, complaint); },
                    {Leaving::Runs::None, reducingAnother});
}

} // namespace tilescope::gui
