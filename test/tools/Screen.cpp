#include "test/tools/Screen.h"

#include "core/base/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <set>
#include <thread>

namespace tilescope::test {

static llvm::sys::ProcessInfo start(const std::vector<std::string> &command,
                                    const std::string &log) {
  std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  return llvm::sys::ExecuteNoWait(findProgram(command.front()), arguments, std::nullopt,
                                  {{""}, {log + ".out"}, {log + ".err"}});
}

static void stop(const llvm::sys::ProcessInfo &process) {
  if (process.Pid <= 0)
    return;
  kill(process.Pid, SIGTERM);
  llvm::sys::Wait(process, std::nullopt);
}

static bool pollUntil(llvm::function_ref<bool()> holds) {
  auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
  }
  return true;
}

bool Screen::available() { return !findProgram("Xvfb").empty() && !findProgram("xdotool").empty(); }

Screen::Screen() {
  // Without -noreset, the server forgets the mouse and drops connections when a client leaves.
  server = start(
      {"Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"},
      scratch.path("server"));
  pollUntil([&] { return (display = readFile(scratch.path("server.out"))).ends_with('\n'); });
  display = ":" + llvm::StringRef(display).trim().str();
}

Screen::~Screen() { stop(server); }

std::vector<std::string> Screen::onDisplay(std::vector<std::string> command) const {
  command.insert(command.begin(), {"env", "-u", "WAYLAND_DISPLAY", "DISPLAY=" + display,
                                   "XDG_CONFIG_HOME=" + scratch.path("config")});
  return command;
}

WindowProcess::WindowProcess(const Screen &screen, const std::vector<std::string> &arguments,
                             const std::string &configFolder, const std::string &program)
    : screen(screen) {
  std::vector<std::string> command{
      "XDG_CONFIG_HOME=" + (configFolder.empty() ? scratch.path("config") : configFolder),
      "TILESCOPE_UI_STATE=" + scratch.path("state"), findProgram(program)};
  llvm::append_range(command, arguments);
  process = start(screen.onDisplay(command), scratch.path("window"));
}

WindowProcess::~WindowProcess() {
  if (!exited())
    stop(process);
}

bool WindowProcess::exited() {
  if (!status)
    if (llvm::sys::ProcessInfo ended = llvm::sys::Wait(process, 0); ended.Pid == process.Pid)
      status = ended.ReturnCode;
  return status.has_value();
}

llvm::Error WindowProcess::waitUntil(llvm::function_ref<bool()> holds) {
  std::string last;
  bool held = false;
  auto lastNews = std::chrono::steady_clock::now();
  pollUntil([&] {
    bool gone = exited();
    if (std::string now = readFile(scratch.path("state")); now != last) {
      last = now;
      lastNews = std::chrono::steady_clock::now();
      if (auto parsed = llvm::expectedToOptional(llvm::json::parse(now)))
        report = std::move(*parsed->getAsObject());
    }
    bool atRest =
        flag("settled") && std::chrono::steady_clock::now() > lastNews + std::chrono::seconds(15);
    return (held = holds()) || gone || atRest;
  });
  if (held)
    return llvm::Error::success();
  return status ? makeError("the window ended with status {0}", *status) : makeError("timed out");
}

llvm::Error WindowProcess::send(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "xdotool");
  arguments.insert(arguments.end(), {"key", "--delay", "0", "Pause"});
  if (Result sent = run(screen.onDisplay(arguments)); sent.status != 0)
    return makeError("xdotool failed: {0}", sent.err);
  ++pauses;
  return waitUntil(
      [&] { return (number("pauses") >= pauses && flag("caught_up")) || status == 0; });
}

void WindowProcess::signal(int number) const { kill(process.Pid, number); }

int WindowProcess::waitForExit() {
  pollUntil([&] { return exited(); });
  return status.value_or(-1);
}

const llvm::json::Array *WindowProcess::probe(llvm::StringRef name) const {
  const llvm::json::Object *probes = report.getObject("probes");
  return probes ? probes->getArray(name) : nullptr;
}

std::string WindowProcess::describe() const {
  std::set<std::string> lines;
  if (const llvm::json::Object *probes = report.getObject("probes"))
    for (const auto &[name, value] : *probes)
      lines.insert(
          formatText("{0}: {1}\n", name.str(), *value.getAsArray()->front().getAsString()));
  return llvm::join(lines, "") + readFile(scratch.path("window.err"));
}

} // namespace tilescope::test
