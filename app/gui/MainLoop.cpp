#include "app/gui/MainLoop.h"

#include "app/gui/desk/Desk.h"
#include "app/gui/platform/Display.h"
#include "app/gui/platform/Probes.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/OpenFiles.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/shell/Shell.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "core/session/queries/Keeping.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

#include <chrono>
#include <csignal>
#include <stb_image_write.h>

namespace tilescope::gui {
namespace {

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

constexpr double never = 1e300;
double nextRedraw = never;
bool unsettled = false;
volatile std::sig_atomic_t endingSignal = 0;

/// Lets the window keep its desk before a signal ends it. A second signal ends it at once.
void catchEndingSignals() {
  for (int signal : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN)
      continue;
    action.sa_handler = [](int caught) { endingSignal = caught; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

std::string toPng(const std::vector<uint8_t> &pixels, ImVec2 size) {
  std::string png;
  auto append = [](void *to, void *bytes, int count) {
    static_cast<std::string *>(to)->append(static_cast<char *>(bytes), count);
  };
  // Flat colours and text compress best unfiltered.
  stbi_write_force_png_filter = 0;
  stbi_write_png_compression_level = 32;
  int stride = static_cast<int>(size.x) * 3;
  stbi_write_png_to_func(append, &png, size.x, size.y, 3, &pixels[pixels.size() - stride], -stride);
  return png;
}

class MainLoop {
public:
  MainLoop(App &app, Display &display, const WindowOptions &options)
      : app(app), display(display), options(options),
        commandsLeft(options.commands.begin(), options.commands.end()) {}

  llvm::Error run() {
    while (!app.quitting && !endingSignal) {
      display.waitForEvents(framesOwed ? 0 : std::min(nextRedraw, nextWatch) - now());
      takeNews();
      if (llvm::Error error = selectFirstStep())
        return error;
      if (!framesOwed && now() < nextRedraw)
        continue;
      drawFrame();
      if (report.settled && !commandsLeft.empty()) {
        app.execute(commandsLeft.front());
        commandsLeft.pop_front();
        framesOwed = 1;
      } else if (report.settled && options.screenshot) {
        std::vector<uint8_t> pixels;
        drawFrame(&pixels);
        return options.screenshot(toPng(pixels, ImGui::GetIO().DisplaySize), openFiles(app));
      }
    }
    keepSettings();
    keepDesk(app);
    if (endingSignal)
      std::raise(endingSignal);
    return llvm::Error::success();
  }

private:
  /// Saves them as they change, so that they outlast a window that is killed.
  void keepSettings() {
    if (isPresenting(app))
      return;
    Settings settings = usersSettings(app);
    settings.width = display.size().x / display.scale();
    settings.height = display.size().y / display.scale();
    settings.pane = app.pane;
    if (options.screenshot || display.input.held() || std::exchange(saved, settings) == settings)
      return;
    if (llvm::Error error = saveSettings(settings)) {
      std::string reason = llvm::toString(std::move(error));
      if (!std::exchange(warned, true))
        llvm::errs() << "note: the settings are not kept: " << reason << "\n";
    }
  }

  /// ImGui sizes some things from the frame before, so a change takes a few to come to rest.
  void oweFrames() { framesOwed = 3; }

  void takeNews() {
    constexpr double watchInterval = 0.25;
    // A picture does not depend on where the mouse happens to be.
    if (options.screenshot)
      display.input = {};
    if (now() >= nextWatch) {
      watchFile(app);
      watchLesson(app);
      keepSettings();
      if (!display.input.held() && std::exchange(framesAtLastKeep, report.frames) != report.frames)
        keepDesk(app);
      nextWatch = now() + watchInterval;
    }
    if (std::exchange(display.closeRequested, false))
      app.execute("file.quit");
    if (std::vector<std::string> dropped = std::exchange(display.dropped, {}); !dropped.empty())
      openPath(app, dropped.front());
    bool changed = app.runDeferred();
    changed |= app.session.poll();
    changed |= std::exchange(display.damaged, false);
    if (changed || !display.input.empty() || display.input.held())
      oweFrames();
  }

  /// Applies `--step` as soon as the pipeline is known.
  llvm::Error selectFirstStep() {
    Run *run = app.run();
    if (started || !run || report.frames == 0)
      return llvm::Error::success();
    const Trace &trace = run->trace();
    if (!run->feed().done() && !(run->feed().ready() && trace.program.has(Capability::Passes)))
      return llvm::Error::success();
    started = true;
    if (run->feed().refusal() || (options.step.empty() && !options.line))
      return llvm::Error::success();
    llvm::Expected<StepRef> step =
        resolveStep(options.step.empty() ? "0" : options.step, trace.program.passes);
    if (!step)
      return step.takeError();
    app.select(*step, options.line, options.value);
    oweFrames();
    return llvm::Error::success();
  }

  /// A presented page looks the same on every screen.
  float slideScale() const {
    return std::max(std::min(display.size().x / 1066, display.size().y / 600), 1.F);
  }

  void drawFrame(std::vector<uint8_t> *pixels = nullptr) {
    nextRedraw = never;
    bool wasUnsettled = std::exchange(unsettled, false);
    display.input.feedFrame([&](const std::string &chord) {
      report.pauses += chord == "Pause";
      bool taken = chord != "Pause" && takeChord(app, chord);
      shortcutTime = taken ? now() : shortcutTime;
      return taken || chord == "Pause";
    });
    app.runDeferred();
    const Settings &settings = app.state<Settings>();
    display.fillScreen(isPresenting(app) && !options.screenshot);
    applyTheme(settings.dark, (isPresenting(app) ? slideScale() : display.scale()) * settings.zoom);
    display.setTitle(app.run() ? fileNameOf(*app.run()) + " – Tilescope" : "Tilescope");
    Selection before = app.selection();
    display.beginFrame();
    drawShell(app);
    display.endFrame(pixels);
    if (shortcutTime && !unsettled)
      report.responseSeconds = now() - *std::exchange(shortcutTime, std::nullopt);

    framesOwed = std::max(0, framesOwed - 1);
    if (app.runDeferred() || before != app.selection() || (wasUnsettled && !unsettled))
      oweFrames();
    ++report.frames;
    report.caughtUp = display.input.empty() && (!framesOwed || busy());
    report.settled = display.input.empty() && !framesOwed && !busy();
    writeProbes(report);
  }

  bool busy() const {
    return unsettled || llvm::any_of(app.session.allRuns(),
                                     [](const auto &run) { return run->activity().has_value(); });
  }

  App &app;
  Display &display;
  const WindowOptions &options;
  std::deque<std::string> commandsLeft;
  FrameReport report;
  Settings saved;
  int framesOwed = 1;
  int64_t framesAtLastKeep = 0;
  double nextWatch = 0;
  std::optional<double> shortcutTime;
  bool started = false, warned = false;
};

/// What the flags choose is not taken from a desk or a trace.
void heedFlags(App &app, const WindowOptions &options) {
  if (options.screenshot)
    forgoDesks(app);
  if (!options.view.empty())
    overrideKept(app, panesKey);
  if (!options.step.empty() || options.line)
    overrideKept(app, placeKey);
}

llvm::Error checkNames(const WindowOptions &options) {
  auto ids = llvm::to_vector(llvm::map_range(allPanes(), [](const Pane &pane) { return pane.id; }));
  if (!options.view.empty() && !llvm::is_contained(ids, options.view))
    return makeError("--view is one of {0}, not '{1}'", llvm::join(ids, ", "), options.view);
  for (const std::string &id : options.commands)
    if (!findCommand(id))
      return makeError("the window has no command '{0}'", id);
  return llvm::Error::success();
}

} // namespace

void redrawIn(double seconds) { nextRedraw = std::min(nextRedraw, now() + seconds); }

void markUnsettled() {
  unsettled = true;
  redrawIn(0.1);
}

llvm::Error runWindow(const WindowOptions &options) {
  if (llvm::Error error = checkNames(options))
    return error;
  // The app's state may hold textures, so it goes before the display does.
  std::unique_ptr<Display> display;
  Session session(wakeWindow);
  App app(session);
  Settings &settings = app.state<Settings>();
  if (!options.screenshot)
    settings = loadSettings();
  if (!options.theme.empty())
    settings.dark = options.theme == "dark";
  if (options.width)
    std::tie(settings.width, settings.height) = std::tie(options.width, options.height);
  app.pane = options.view.empty() ? settings.pane : options.view;
  app.defaults = options.input;
  app.seed = options.seed;
  heedFlags(app, options);

  // The worker starts first, and loads the input while OpenGL does.
  if (!options.lesson.empty() || options.input.path.ends_with(".lesson")) {
    if (llvm::Error error = startLesson(
            app, options.lesson.empty() ? options.input.path : options.lesson, options.page))
      return error;
  } else if (!options.input.path.empty()) {
    if (llvm::Error error = openWithDesk(app, options.input))
      return error;
  }
  if (llvm::Error error =
          Display::open(ImVec2(settings.width, settings.height), options.scale).moveInto(display))
    return error;
  if (!options.screenshot)
    catchEndingSignals();
  return MainLoop(app, *display, options).run();
}

} // namespace tilescope::gui
