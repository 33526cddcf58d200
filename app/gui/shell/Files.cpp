#include "app/gui/shell/Files.h"

#include "app/gui/Extensions.h"
#include "app/gui/desk/Desk.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/widgets/FileDialog.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope::gui {
namespace {

namespace fs = llvm::sys::fs;

using Stamp = std::tuple<llvm::sys::TimePoint<>, uint64_t, fs::UniqueID>;

/// Absent for anything but a regular file.
std::optional<Stamp> stampOf(const std::string &path) {
  fs::file_status status;
  if (path == "-" || fs::status(path, status) || !fs::is_regular_file(status))
    return std::nullopt;
  return Stamp{status.getLastModificationTime(), status.getSize(), status.getUniqueID()};
}

/// Whether `path` is stdin or a pipe.
bool readsOnce(const std::string &path) {
  bool other = false;
  return path == "-" || (!fs::is_other(path, other) && other);
}

struct Watch {
  /// By run: the file as it was when it was read.
  std::map<uint64_t, std::optional<Stamp>> opened;
  std::optional<Stamp> lastSeen;
};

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
  std::optional<Stamp> stamp = options.text ? std::nullopt : stampOf(path);
  if (llvm::Error error = beside ? app.session.openBeside(std::move(options))
                                 : app.session.open(std::move(options)))
    return error;
  app.state<Watch>().opened[app.run()->id()] = stamp;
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
  Run *run = app.run();
  auto &watch = app.state<Watch>();
  // A log that is still being read takes in what is appended by itself.
  if (!run || !watch.opened[run->id()] ||
      (!run->trace().program.has(Capability::Passes) && !run->feed().done()))
    return;
  std::optional<Stamp> now = stampOf(run->options().path);
  if (std::exchange(watch.lastSeen, now) != now || !now || now == watch.opened[run->id()])
    return;
  watch.opened[run->id()] = now;
  app.open(run->options(), fileNameOf(*run) + " has changed on disk. Reloading it");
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
