#include "app/gui/shell/Files.h"

#include "app/gui/Extensions.h"
#include "app/gui/desk/Desk.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/widgets/FileDialog.h"
#include "core/session/InputWatch.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope::gui {
namespace {

namespace fs = llvm::sys::fs;

/// Whether `path` is stdin or a pipe.
bool readsOnce(const std::string &path) {
  bool other = false;
  return path == "-" || (!fs::is_other(path, other) && other);
}

/// By run.
struct Watches : std::map<uint64_t, InputWatch> {};

InputWatch *watchOfRun(App &app) {
  auto &watches = app.state<Watches>();
  auto found = app.run() ? watches.find(app.run()->id()) : watches.end();
  return found == watches.end() ? nullptr : &found->second;
}

void keepWatch(App &app, InputWatch watch) {
  auto &watches = app.state<Watches>();
  std::erase_if(watches, [&](const auto &entry) {
    return llvm::none_of(app.session.allRuns(),
                         [&](const auto &run) { return run->id() == entry.first; });
  });
  watches.emplace(app.run()->id(), std::move(watch));
}

void remember(App &app, const std::string &path) {
  constexpr size_t recentKept = 10;
  llvm::SmallString<256> absolute;
  if (fs::real_path(path, absolute) || readsOnce(path))
    return;
  std::vector<std::string> &recent = app.state<Settings>().recent;
  std::erase(recent, absolute.str().str());
  recent.insert(recent.begin(), absolute.str().str());
  recent.resize(std::min(recent.size(), recentKept));
}

void chooseInput(App &app) {
  chooseFile(app, {.title = "Open", .folders = true, .chosen = [&app](const std::string &path) {
                     openPath(app, path);
                     return llvm::Error::success();
                   }});
}

void closeRun(App &app) {
  app.unlessUnsaved(
      [&app] {
        keepDesk(app);
        app.session.close(app.session.currentIndex());
      },
      {.action = "Closing this run"});
}

void quit(App &app) {
  app.unlessUnsaved([&app] { app.quitting = true; }, {Leaving::Runs::All, "Quitting"});
}

Commands commands{{.id = "file.open",
                   .menu = "File",
                   .title = "Open…",
                   .shortcuts = "Ctrl+O",
                   .run = chooseInput,
                   .enabled = always,
                   .order = 100},
                  {.id = "file.reload",
                   .menu = "File",
                   .title = "Reload",
                   .shortcuts = "Ctrl+R",
                   .run = [](App &app) { app.open(currentOptions(*app.run())); },
                   .order = 120},
                  {.id = "file.close",
                   .menu = "File",
                   .title = "Close this run",
                   .shortcuts = "Ctrl+W",
                   .run = closeRun,
                   .order = 900},
                  {.id = "file.quit",
                   .menu = "File",
                   .title = "Quit",
                   .shortcuts = "Ctrl+Q",
                   .run = quit,
                   .enabled = always,
                   .order = 910}};

} // namespace

llvm::Error openNow(App &app, OpenOptions options, bool beside) {
  options.interactive = true;
  std::string path = options.path;
  bool another = !app.run() || app.run()->options().path != path;
  // The user trusted what they had before them, not whatever the files come to hold.
  if (InputWatch *old = watchOfRun(app); old && !another && app.run()->options().trustFile)
    options.trustFile &= old->trustCarriesOver(*app.run());
  InputWatch watch(options);
  if (llvm::Error error = beside ? app.session.openBeside(std::move(options))
                                 : app.session.open(std::move(options)))
    return error;
  keepWatch(app, std::move(watch));
  if (another && !beside) {
    app.selection().against.reset();
    app.select({}, 0);
  }
  remember(app, path);
  return llvm::Error::success();
}

OpenOptions defaultOptions(App &app, const std::string &path) {
  return {.path = path,
          .target = app.defaults.target,
          .dialects = app.defaults.dialects,
          .timeoutSeconds = app.defaults.timeoutSeconds};
}

void openPath(App &app, const std::string &path) {
  if (path.ends_with(".lesson"))
    app.unlessUnsaved([&app, path] { app.report(startLesson(app, path)); });
  else
    app.unlessUnsaved([&app, path] { app.report(openWithDesk(app, defaultOptions(app, path))); });
}

OpenOptions currentOptions(const Run &run) {
  OpenOptions options = run.options();
  if (readsOnce(options.path) && !options.text && run.trace().program.has(Capability::Passes))
    options.text = run.trace().program.source.bytes;
  return options;
}

void watchFile(App &app) {
  InputWatch *watch = watchOfRun(app);
  if (std::optional<std::string> path = watch ? watch->takeChange(*app.run()) : std::nullopt)
    app.open(currentOptions(*app.run()),
             formatText("{0} has changed on disk. Reloading it", llvm::sys::path::filename(*path)));
}

std::string fileNameOf(const Run &run) {
  llvm::StringRef path = run.options().path;
  return path == "-" ? "stdin" : llvm::sys::path::filename(path.rtrim('/')).str();
}

std::string pipelineNameOf(const Run &run) {
  llvm::StringRef text = run.trace().choice.text;
  if (text.empty() && run.options().pipeline)
    text = *run.options().pipeline;
  if (text.consume_front("builtin.module("))
    text.consume_back(")");
  if (!text.empty())
    return text.str();
  return run.trace().program.has(Capability::Passes) ? "none" : "recorded";
}

} // namespace tilescope::gui
