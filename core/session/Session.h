#pragma once

#include "core/session/Run.h"
#include "core/session/Selection.h"

namespace tilescope {

/// The open runs and the selection.
class Session {
public:
  /// `wake` is called, on another thread, when `poll` has something to take in.
  explicit Session(std::function<void()> wake = {}) : workers(std::move(wake)) {}

  /// Opens an input in place of the current run, and keeps the selection. On an error nothing
  /// changes.
  llvm::Error open(OpenOptions options);
  /// Opens an input as a further run, which becomes the current one.
  llvm::Error openBeside(OpenOptions options);
  void close(size_t index);

  /// Null until something is open.
  Run *run() const { return runs.empty() ? nullptr : runs[current].get(); }
  llvm::ArrayRef<std::unique_ptr<Run>> allRuns() const { return runs; }
  size_t currentIndex() const { return current; }
  void switchTo(size_t index) { current = index; }

  /// Takes in what the workers have sent. Returns whether anything changed.
  bool poll();

  Selection selection;

private:
  Workers workers;
  std::vector<std::unique_ptr<Run>> runs;
  size_t current = 0;
};

} // namespace tilescope
