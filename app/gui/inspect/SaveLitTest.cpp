// Commands that turn the selected step into a lit test.
#include "app/gui/Extensions.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/LitTests.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

struct Writing {
  std::optional<WriteLitTestRequest> request;
  uint64_t runId = 0;
  /// Empty where the test is for the clipboard.
  std::string fileName;
};

void startWriting(App &app, bool toFile) {
  const Run &run = *app.run();
  const StepRef &step = app.selection().step;
  llvm::Expected<WriteLitTestRequest> request = writeLitTestRequest(run, step);
  if (!request)
    return app.report(request.takeError());
  app.state<Writing>() = {std::move(*request), run.id(),
                          toFile ? formatText("step-{0}-test.mlir", step.index) : ""};
}

void deliverWhenReady(App &app) {
  auto &writing = app.state<Writing>();
  if (!app.run() || app.run()->id() != writing.runId)
    writing.request.reset();
  if (!writing.request)
    return;
  const auto &reply = app.run()->ask(*writing.request);
  if (!reply.done())
    return;
  if (const WriteLitTestRequest::Answer *test = reply.answer()) {
    std::string notes = test->notes.empty() ? "" : ". Note: " + llvm::join(test->notes, "; ");
    if (writing.fileName.empty()) {
      copyToClipboard(test->text);
      app.notify("Copied the step as a lit test" + notes);
    } else {
      saveFile(app, "Save a lit test", writing.fileName, test->text,
               [&app, notes] { app.notify("Saved the step as a lit test" + notes); });
    }
  } else {
    app.notify(reply.problem());
  }
  app.run()->forget(*writing.request);
  writing.request.reset();
  redrawIn(0);
}

Registered<Overlay> overlay({deliverWhenReady});

Commands commands{{.id = "file.saveLitTest",
                   .menu = "File",
                   .title = "Save this step as a lit test…",
                   .run = [](App &app) { startWriting(app, true); },
                   .order = 303},
                  {.id = "pipeline.copyLitTest",
                   .menu = "Pipeline",
                   .title = "Copy this step as a lit test",
                   .run = [](App &app) { startWriting(app, false); },
                   .order = 113}};

} // namespace
} // namespace tilescope::gui
