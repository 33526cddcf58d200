// Cuts the selected ops out of a step, and opens them as a run of their own.
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeView.h"
#include "core/session/queries/Reductions.h"

namespace tilescope::gui {
namespace {

struct Extracting {
  std::optional<ExtractRequest> request;
  uint64_t runId = 0;
};

void startExtracting(App &app) {
  auto [first, last] = irView(app).selectedLines();
  app.state<Extracting>() = {ExtractRequest{app.selection().step, first, last, /*printed=*/true},
                             app.run()->id()};
}

/// The passes that the ops have yet to go through. Without a pipeline, the ops choose their own.
std::optional<std::string> pipelineAfter(const Run &run, const StepRef &step) {
  const Trace &trace = run.trace();
  if (!trace.program.has(Capability::Passes))
    return std::nullopt;
  if (step == StepRef())
    return trace.choice.text;
  return pipelineText(
      llvm::ArrayRef(trace.program.passes).drop_front(step.index - !step.children.empty()));
}

void openWhenReady(App &app) {
  auto &extracting = app.state<Extracting>();
  if (!extracting.request || !app.run() || app.run()->id() != extracting.runId)
    return;
  const auto &reply = app.run()->ask(*extracting.request);
  if (!reply.done())
    return;
  StepRef step = std::exchange(extracting.request, std::nullopt)->step;
  if (!reply.answer())
    return app.notify(reply.problem());
  app.openBeside(optionsForPart(*app.run(), "<extracted>", reply.answer()->text,
                                pipelineAfter(*app.run(), step)));
  app.select({}, 0);
}

Registered<Overlay> overlay({openWhenReady});
Registered<Command>
    command({.id = "pipeline.extract",
             .menu = "Pipeline",
             .title = "Extract as a function",
             .shortcuts = "Ctrl+Shift+X",
             .run = startExtracting,
             .enabled = [](App &app) { return app.run() && app.selection().line > 0; },
             .order = 250,
             .inContextMenu = true});

} // namespace
} // namespace tilescope::gui
