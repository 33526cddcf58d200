#pragma once

#include "core/base/Stopwatch.h"
#include "core/session/Run.h"

namespace tilescope {

/// Says on one line of stderr what a command waits for, once it has run for half a second, and
/// clears that when the wait ends. It writes nothing unless stderr is a terminal.
class ProgressLine : public WaitWatcher {
public:
  /// Blocks as `Run::waitUntil` does, and shows `text` in place of the workers' activity. The first
  /// Ctrl-C cancels the run and does not end the process. Returns whether that came.
  bool waitInterruptibly(Run &run, llvm::function_ref<bool()> finished,
                         llvm::function_ref<std::string()> text);

  /// From now on, a Ctrl-C that ends the process prints `words` first. They must outlast it.
  static void sayOnInterrupt(const char *words);

  void waiting(Run &run) override;
  void waitEnded() override;

private:
  Stopwatch clock;
  double nextDrawSeconds = 0.5;
  llvm::function_ref<std::string()> ownText;
};

} // namespace tilescope
