// Commands that take a step elsewhere, and that choose a lit test's RUN line and chunk.
#include "app/gui/Extensions.h"
#include "app/gui/desk/Bookmarks.h"
#include "app/gui/desk/Desk.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/QuickPick.h"
#include "core/protocol/TraceFile.h"
#include "core/protocol/requests/ReproducerRequest.h"
#include "core/session/Original.h"
#include "core/session/queries/OwnTool.h"
#include "core/text/OptCommand.h"

#include <future>

namespace tilescope::gui {
namespace {

/// Files that are being made, to be offered for saving once they are ready.
struct Preparing {
  std::optional<ReproducerRequest> reproducer;
  /// The run whose trace waits for its tool's events.
  std::optional<uint64_t> watchedRun;
  std::future<std::string> trace;
};

void writeTrace(App &app, Trace trace) {
  app.state<Preparing>().trace = std::async(
      std::launch::async, [trace = std::move(trace)] { return TraceWriter().finish(trace); });
}

void writeTraceWhenWatched(App &app) {
  std::optional<uint64_t> &watched = app.state<Preparing>().watchedRun;
  if (!app.run() || app.run()->id() != watched)
    return watched.reset();
  const auto &reply = app.run()->ask(EventsRequest{});
  if (!reply.done())
    return;
  watched.reset();
  Trace trace = traceToSave(app);
  if (std::string missing = keepEvents(trace, reply); !missing.empty())
    app.notify(missing);
  writeTrace(app, std::move(trace));
}

void offerWhenReady(App &app) {
  auto &preparing = app.state<Preparing>();
  writeTraceWhenWatched(app);
  if (preparing.trace.valid()) {
    markUnsettled();
    if (preparing.trace.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      saveFile(app, "Save the trace", "run.trace", preparing.trace.get(), [&app] {
        if (app.run())
          markBookmarksSaved(app);
      });
    redrawIn(0.05);
  }
  if (!preparing.reproducer || !app.run())
    return;
  const auto &reply = app.run()->ask(*preparing.reproducer);
  if (!reply.done())
    return;
  uint32_t step = std::exchange(preparing.reproducer, std::nullopt)->step;
  if (!reply.answer())
    return app.notify(reply.problem());
  std::string name = formatText("step-{0}-reproducer.mlir", step);
  std::string command =
      reproducerCommand(app.run()->trace(), reply.answer()->firstStep, step, name);
  saveFile(app, "Save a reproducer", name, reply.answer()->text,
           [&app, command] { app.notify("Run it with: " + command); });
  redrawIn(0);
}

void copyCommand(App &app) {
  copyToClipboard(optCommand(app.run()->trace(), app.selection().step.index));
  app.notify("Copied the command that prints this step");
}

void saveTrace(App &app) {
  if (needsEvents(app.run()->trace()))
    app.state<Preparing>().watchedRun = app.run()->id();
  else
    writeTrace(app, traceToSave(app));
}

void chooseRunLine(App &app) {
  std::vector<Picker::Item> items;
  for (const std::string &pipeline : app.run()->trace().choice.runLines)
    items.push_back({formatText("RUN line {0}", items.size() + 1), pipeline});
  quickPick(app, "RUN line", std::move(items), [&app](size_t index) {
    OpenOptions options = currentOptions(*app.run());
    options.pipeline.reset();
    options.runLine = index + 1;
    app.open(options);
  });
}

void chooseChunk(App &app) {
  std::vector<Picker::Item> items;
  for (const std::string &title : app.run()->trace().choice.chunks)
    items.push_back({formatText("Chunk {0}", items.size() + 1), title});
  quickPick(app, "Chunk", std::move(items), [&app](size_t index) {
    OpenOptions options = currentOptions(*app.run());
    options.chunk = index + 1;
    if (options.against && !options.text)
      if (llvm::Error error =
              readOriginal(options.against->name, options).moveInto(options.against))
        return app.report(std::move(error));
    app.open(options);
  });
}

Registered<Overlay> overlay({offerWhenReady});

Commands commands{
    {.id = "file.saveTrace",
     .menu = "File",
     .title = "Save the trace…",
     .shortcuts = "Ctrl+S",
     .run = saveTrace,
     .enabled = [](App &app) { return app.run() && app.run()->feed().done(); },
     .order = 301},
    {.id = "file.saveReproducer",
     .menu = "File",
     .title = "Save a reproducer of this pass…",
     .run = [](App &app) { app.state<Preparing>().reproducer = {app.selection().step.index}; },
     .enabled = [](App &app) { return app.run() && app.selection().step.index > 0; },
     .order = 302},
    {.id = "pipeline.copyCommand",
     .menu = "Pipeline",
     .title = "Copy the mlir-opt command",
     .run = copyCommand,
     .enabled =
         [](App &app) { return app.run() && !app.run()->trace().program.source.bytes.empty(); },
     .order = 112},
    {.id = "pipeline.runLine",
     .menu = "Pipeline",
     .title = "Choose a RUN line…",
     .run = chooseRunLine,
     .enabled = [](App &app) { return app.run() && !app.run()->trace().choice.runLines.empty(); },
     .order = 291},
    {.id = "pipeline.chunk",
     .menu = "Pipeline",
     .title = "Choose a chunk…",
     .run = chooseChunk,
     .enabled = [](App &app) { return app.run() && app.run()->trace().choice.chunks.size() > 1; },
     .order = 292}};

} // namespace
} // namespace tilescope::gui
