// A virtual display and the real window on it. For tests and benchmarks.
#pragma once

#include "test/tools/Tools.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Program.h"

namespace tilescope::test {

/// An Xvfb that lives as long as this does.
class Screen {
public:
  static bool available();
  Screen();
  ~Screen();

  /// `command`, to be run on this display, and with settings and desks that are not the user's.
  std::vector<std::string> onDisplay(std::vector<std::string> command) const;
  const std::string &name() const { return display; }

private:
  Scratch scratch;
  llvm::sys::ProcessInfo server;
  std::string display;
};

/// `tilescope`, and what it last said is on screen.
class WindowProcess {
public:
  WindowProcess(const Screen &screen, const std::vector<std::string> &arguments,
                const std::string &configFolder = {}, const std::string &program = "tilescope");
  ~WindowProcess();

  /// Reads what the window reports until `holds`. It fails if the window dies, comes to rest or
  /// takes minutes.
  llvm::Error waitUntil(llvm::function_ref<bool()> holds);
  /// Runs xdotool, and waits until the window has taken the input in or has closed.
  llvm::Error send(std::vector<std::string> arguments);
  void signal(int number) const;
  int waitForExit();

  /// The keys are those of `gui::writeProbes`.
  bool flag(llvm::StringRef key) const { return report.getBoolean(key).value_or(false); }
  double number(llvm::StringRef key) const { return report.getNumber(key).value_or(0); }
  /// Its text, left, top, right and bottom; or null.
  const llvm::json::Array *probe(llvm::StringRef name) const;
  /// Every name and text, and what the window wrote to stderr.
  std::string describe() const;

private:
  bool exited();

  const Screen &screen;
  Scratch scratch;
  llvm::sys::ProcessInfo process;
  std::optional<int> status;
  llvm::json::Object report;
  int64_t pauses = 0;
};

} // namespace tilescope::test
