// The File menu's commands that save a report.
#include "app/gui/Extensions.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/base/WriteWhole.h"
#include "core/session/queries/ReportGatherer.h"
#include "viz/report/ReportPage.h"

namespace tilescope::gui {
namespace {

/// The check that is on screen. With `wanted`, one is started there unless it has or will have
/// a verdict.
std::optional<CheckRequest> checkToSave(App &app, bool wanted) {
  const Executing &executing = app.state<ExecutionState>().executing(app);
  if (wanted) {
    const Progress *progress = executing.check ? &app.run()->ask(*executing.check) : nullptr;
    if (!progress || (progress->done() && !progress->succeeded()))
      startCheck(app);
  }
  return checkReport(app) ? executing.check : std::nullopt;
}

class ReportSaver {
public:
  void ask(App &app, bool verdicts) {
    auto start = [this, &app, verdicts](const std::string &chosen) -> llvm::Error {
      Run *run = app.run();
      if (!run || !run->feed().done())
        return makeError("the steps are still running");
      gatherer.emplace(*run, checkToSave(app, verdicts), "The steps were not checked.");
      runId = run->id();
      path = chosen;
      return llvm::Error::success();
    };
    chooseFile(app, {.title = "Save a report", .saveAs = "report.html", .chosen = start});
  }

  void draw(App &app) {
    Run *run = app.run();
    if (gatherer && (!run || run->id() != runId)) {
      gatherer.reset();
      app.report(makeError("the report was not saved, as its run was replaced"));
    }
    if (gatherer && gatherer->advance()) {
      llvm::Error error = writeWhole(path, viz::reportPage(run->trace(), gatherer->report()));
      gatherer.reset();
      error ? app.report(std::move(error)) : app.notify("Saved " + path);
    }
    bool open = gatherer.has_value();
    if (beginDialog("Writing the report", open, {440, 0})) {
      spinner();
      ImGui::SameLine();
      paragraph(run->activity().value_or(""), theme().muted);
      open = !button("Cancel");
      endDialog();
    }
    if (gatherer && !open) {
      gatherer.reset();
      run->cancel();
    }
  }

private:
  std::optional<ReportGatherer> gatherer;
  uint64_t runId = 0;
  std::string path;
};

Command saveCommand(std::string id, std::string title, bool verdicts) {
  return {.id = std::move(id),
          .menu = "File",
          .title = std::move(title),
          .run = [verdicts](App &app) { app.state<ReportSaver>().ask(app, verdicts); },
          .enabled = [](App &app) { return app.run() && app.run()->feed().done(); },
          .order = 630};
}

Registered<Overlay> overlay({[](App &app) { app.state<ReportSaver>().draw(app); }});
Registered<Command> plain(saveCommand("file.report", "Save a report…", false));
Registered<Command> checked(saveCommand("file.checkedReport", "Check and save a report…", true));

} // namespace
} // namespace tilescope::gui
