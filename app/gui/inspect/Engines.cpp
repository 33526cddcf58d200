// Taking a run to the other engine, and checking it on both.
#include "app/gui/inspect/Engines.h"

#include "app/gui/Extensions.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/Engines.h"

namespace tilescope::gui {

const CheckReport *EngineCheck::reportOf(const Run &run) const {
  size_t side = llvm::find(of, run.id()) - of.begin();
  return side < reports.size() ? &reports[side] : nullptr;
}

std::optional<size_t> EngineCheck::draw(App &app, std::array<Run *, 2> runs) {
  if (std::array ids{runs[0]->id(), runs[1]->id()}; ids != of) {
    *this = {};
    of = ids;
  }
  bool waits = requests && !comparison;
  if (button(waits ? "Cancel the check" : "Check on both engines",
             waits ? Look::Normal : Look::Primary)) {
    for (size_t side = 0; requests && side < runs.size(); ++side)
      runs[side]->forget((*requests)[side]);
    const RunSettings &settings = app.state<ExecutionState>().settings(app);
    requests.reset();
    if (!waits)
      requests = {checkRequest(*runs[0], settings), checkRequest(*runs[1], settings)};
    reports.clear();
    comparison.reset();
    redrawIn(0);
  }
  if (comparison) {
    const Mark &mark = comparison->mark;
    badge(mark.label, mark.tone);
    paragraph(mark.explanation, theme().muted);
    probe("engines compared", mark.label + ": " + mark.explanation);
  }
  if (!requests || comparison)
    return std::nullopt;

  const auto &left = runs[0]->ask((*requests)[0]), &right = runs[1]->ask((*requests)[1]);
  if (!left.done() || !right.done())
    return std::nullopt;
  reports = {CheckReport(left.answers, runs[0]->trace(), /*complete=*/true),
             CheckReport(right.answers, runs[1]->trace(), /*complete=*/true)};
  comparison = compareEngines({runs[0]->trace(), reports[0], left.succeeded()},
                              {runs[1]->trace(), reports[1], right.succeeded()});
  redrawIn(0);
  return comparison->parting;
}

namespace {

void compareOnOtherEngine(App &app) {
  llvm::Expected<OpenOptions> options = onOtherEngine(*app.run(), currentOptions(*app.run()));
  if (!options)
    return app.report(options.takeError());
  app.openBeside(std::move(*options));
  app.pane = "compare";
}

void switchEngine(App &app) {
  OpenOptions options = currentOptions(*app.run());
  if (llvm::Error error = otherEngine(app.run()->trace().mlir).moveInto(options.mlir))
    return app.report(std::move(error));
  app.open(std::move(options));
}

bool hasEnded(App &app) { return app.run() && app.run()->feed().done(); }

Commands commands{{.id = "pipeline.otherEngine",
                   .menu = "Pipeline",
                   .title = "Open on the other MLIR",
                   .run = switchEngine,
                   .enabled = hasEnded,
                   .order = 800},
                  {.id = "pipeline.compareEngines",
                   .menu = "Pipeline",
                   .title = "Compare with the other MLIR",
                   .run = compareOnOtherEngine,
                   .enabled = hasEnded,
                   .order = 810}};

} // namespace
} // namespace tilescope::gui
