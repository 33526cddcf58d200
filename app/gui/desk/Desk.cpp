#include "app/gui/desk/Desk.h"

#include "app/gui/Extensions.h"
#include "app/gui/desk/Bookmarks.h"
#include "app/gui/desk/Consent.h"
#include "app/gui/desk/DeskFile.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/shell/Files.h"
#include "core/session/queries/Keeping.h"
#include "core/session/queries/SavedInputs.h"

#include <set>

namespace tilescope::gui {
namespace {

struct OpenDesk {
  /// Empty where it is not written.
  std::string path;
  bool existed = false;
  std::string traceDigest, written;
  std::set<std::string> overridden;
  /// As they were last read or written.
  llvm::json::Value bookmarks = nullptr;
};

struct RunParts {
  llvm::json::Object parts;
  /// Until then `parts` are what is to be restored, and from then on what was last saved.
  bool restored = false;
};

struct Desks {
  bool forgone = false;
  std::set<std::string> overridden;
  /// By the input's path.
  std::map<std::string, OpenDesk> open;
  std::map<uint64_t, RunParts> byRun;
};

void restore(App &app, const Kept &kept, const llvm::json::Value *json) {
  const OpenDesk &desk = app.state<Desks>().open[app.run()->options().path];
  if (json && !json->getAsNull() && !desk.overridden.contains(kept.key))
    kept.restore(app, *json);
}

void restoreShared(App &app, const llvm::json::Object &parts) {
  for (const Kept &kept : Registered<Kept>::all())
    if (!kept.perRun)
      restore(app, kept, parts.get(kept.key));
}

/// What a trace keeps is taken in once. After that the desk knows better, until the trace changes.
void restoreRun(App &app) {
  auto &desks = app.state<Desks>();
  const Run &run = *app.run();
  OpenDesk &desk = desks.open[run.options().path];
  std::string digests;
  for (const auto &[key, bytes] : run.trace().kept)
    digests += key + digestOf(bytes);
  bool traceIsNew = std::exchange(desk.traceDigest, digestOf(digests)) != digestOf(digests);
  RunParts &own = desks.byRun[run.id()];
  for (const Kept &kept : Registered<Kept>::all()) {
    llvm::json::Value inTrace = kept.inTrace ? keptIn(run.trace(), kept.key) : nullptr;
    const llvm::json::Value *inDesk = own.parts.get(kept.key);
    bool traceHolds = !inTrace.getAsNull() && (traceIsNew || (kept.perRun && !inDesk));
    restore(app, kept, traceHolds ? &inTrace : inDesk);
  }
  own.restored = true;
  desk.overridden.clear();
}

void restoreWhenTraced(App &app) {
  auto isDue = [&app] {
    return app.run() && app.run()->feed().done() &&
           !app.state<Desks>().byRun[app.run()->id()].restored;
  };
  if (isDue())
    app.later([&app, isDue] {
      if (isDue())
        restoreRun(app);
    });
}

/// The remembered runs, with the one that `given` asks for as the current one. None where it asks
/// for something else.
std::vector<RememberedRun> runsFor(const RunRecipe &given, std::vector<RememberedRun> runs) {
  if (given == RunRecipe())
    return runs;
  auto fits = [&](const RememberedRun &run) {
    RunRecipe filled = given;
    if (!given.pipeline && !given.runLine)
      std::tie(filled.pipeline, filled.runLine) = std::tie(run.recipe.pipeline, run.recipe.runLine);
    filled.chunk = given.chunk ? given.chunk : run.recipe.chunk;
    return filled == run.recipe;
  };
  auto asked = llvm::find_if(runs, [&](const auto &run) { return run.current && fits(run); });
  if (asked == runs.end())
    asked = llvm::find_if(runs, fits);
  if (asked == runs.end())
    return {};
  for (RememberedRun &run : runs)
    run.current = &run == &*asked;
  return runs;
}

/// The first takes the current run's place. Where none of them opens, `given` does.
llvm::Error openRuns(App &app, const OpenOptions &given, llvm::ArrayRef<RememberedRun> runs) {
  std::optional<size_t> current;
  for (const RememberedRun &run : runs) {
    llvm::Expected<OpenOptions> options = run.recipe.applyTo(given);
    if (llvm::Error error =
            options ? openNow(app, *options, current.has_value()) : options.takeError()) {
      app.report(makeError("a remembered run is left out: {0}", llvm::toString(std::move(error))));
      continue;
    }
    app.state<Desks>().byRun[app.run()->id()] = {run.parts};
    if (run.current || !current)
      current = app.session.currentIndex();
  }
  if (!current)
    return openNow(app, given, false);
  app.session.switchTo(*current);
  return llvm::Error::success();
}

/// Closes the input's runs but the current one.
void closeOthers(App &app) {
  for (size_t index = app.session.allRuns().size(); index-- > 0;)
    if (index != app.session.currentIndex() && !app.session.allRuns()[index]->options().text &&
        app.session.allRuns()[index]->options().path == app.run()->options().path)
      app.session.close(index);
}

llvm::json::Object saveParts(App &app, bool perRun) {
  llvm::json::Object parts;
  for (const Kept &kept : Registered<Kept>::all())
    if (kept.perRun == perRun)
      parts[kept.key] = kept.save(app);
  return parts;
}

DeskFile presentDesk(App &app, const OpenDesk &open) {
  std::map<uint64_t, RunParts> &byRun = app.state<Desks>().byRun;
  if (RunParts &own = byRun[app.run()->id()]; own.restored)
    own.parts = saveParts(app, true);
  DeskFile desk{{}, saveParts(app, false), open.traceDigest};
  // An edited step is in no file, and the user is asked before it is lost.
  for (const std::unique_ptr<Run> &run : app.session.allRuns())
    if (run->options().path == app.run()->options().path && !run->options().text)
      desk.runs.push_back(
          {RunRecipe::of(run->options()), byRun[run->id()].parts, run.get() == app.run()});
  return desk;
}

void openAfresh(App &app) {
  app.unlessUnsaved([&app] {
    closeOthers(app);
    app.report(openNow(app, defaultOptions(app, app.run()->options().path), false));
    app.state<ExecutionState>().settings(app) = {.execution = {.seed = app.seed}};
    app.selection().against.reset();
    app.select({}, 0);
    app.execute("view.onePane");
  });
}

Registered<Overlay> restoring({restoreWhenTraced});

Commands commands{
    {.id = "file.afresh",
     .menu = "File",
     .title = "Open afresh",
     .run = openAfresh,
     .enabled = [](App &app) { return app.run() && isRemembered(app, app.run()->options().path); },
     .order = 121}};

} // namespace

llvm::Error openWithDesk(App &app, const OpenOptions &given) {
  keepDesk(app);
  auto &desks = app.state<Desks>();
  std::string path = desks.forgone ? "" : deskPathOf(given.path);
  bool isOpen = llvm::any_of(app.session.allRuns(),
                             [&](const auto &run) { return run->options().path == given.path; });
  if (isOpen)
    return openNow(app, given, false);

  DeskFile desk = readDesk(path);
  RunRecipe asked = RunRecipe::of(given);
  std::vector<RememberedRun> runs = runsFor(asked, desk.runs), harmless;
  std::vector<std::string> code;
  for (const RememberedRun &run : runs) {
    std::vector<std::string> own = run.recipe.codeBeyond(asked);
    if (own.empty())
      harmless.push_back(run);
    llvm::append_range(code, own);
  }
  if (llvm::Error error = openRuns(app, given, harmless))
    return error;
  desks.open[given.path] = {.path = path,
                            .existed = !desk.runs.empty(),
                            .traceDigest = desk.traceDigest,
                            .overridden = std::exchange(desks.overridden, {}),
                            .bookmarks = desk.parts[bookmarksKey]};
  restoreShared(app, desk.parts);
  if (!code.empty())
    askToRestore(app, code, [&app, given, runs, parts = desk.parts] {
      closeOthers(app);
      app.report(openRuns(app, given, runs));
      for (const Kept &kept : Registered<Kept>::all())
        if (kept.key == placeKey)
          restore(app, kept, parts.get(kept.key));
    });
  else if (llvm::any_of(runs, [&](const RememberedRun &run) { return run.recipe != asked; }))
    app.notify("This is as you left it. File > Open afresh starts over.");
  return llvm::Error::success();
}

bool wasRemembered(App &app) { return app.state<Desks>().open[app.run()->options().path].existed; }

bool isRemembered(App &app, const std::string &path) {
  return !app.state<Desks>().open[path].path.empty();
}

void keepDesk(App &app) {
  auto &desks = app.state<Desks>();
  llvm::ArrayRef<std::unique_ptr<Run>> runs = app.session.allRuns();
  std::erase_if(desks.byRun, [&](const auto &entry) {
    return llvm::none_of(runs, [&](const auto &run) { return run->id() == entry.first; });
  });
  std::erase_if(desks.open, [&](const auto &entry) {
    return llvm::none_of(runs, [&](const auto &run) { return run->options().path == entry.first; });
  });
  // Until the user has answered, the desk holds more than the window does.
  if (!app.run() || !isRemembered(app, app.run()->options().path) || awaitsConsent(app))
    return;
  const std::string &input = app.run()->options().path;
  OpenDesk &desk = desks.open[input];
  if (textOf(presentDesk(app, desk), input) == desk.written)
    return;
  // Of two windows on one file, the last to change keeps its place, and both keep their notes.
  if (DeskFile onDisk = readDesk(desk.path); onDisk.parts.getArray(bookmarksKey))
    takeInBookmarks(app, desk.bookmarks, onDisk.parts[bookmarksKey]);
  DeskFile present = presentDesk(app, desk);
  desk.bookmarks = present.parts[bookmarksKey];
  std::string text = textOf(present, input);
  if (llvm::Error error = writeDesk(desk.path, text)) {
    desk.path.clear();
    app.report(makeError("the desk is not kept: {0}", llvm::toString(std::move(error))));
  }
  desk.written = std::move(text);
}

void forgoDesks(App &app) { app.state<Desks>().forgone = true; }

void overrideKept(App &app, std::string key) {
  app.state<Desks>().overridden.insert(std::move(key));
}

Trace traceToSave(App &app) {
  Trace trace = withFinding(app.run()->trace(), checkReport(app));
  for (const Kept &kept : Registered<Kept>::all())
    if (kept.inTrace)
      keep(trace, kept.key, kept.save(app));
  keepInputs(trace, app.state<ExecutionState>().settings(app));
  return trace;
}

} // namespace tilescope::gui
