#pragma once

#include "core/engine/execute/StepExecution.h"

namespace tilescope {

/// A step that is ready to run on this host's emulators, under a `RunWatcher`.
struct WatchedStep {
  /// A GPU binary cannot be watched, so the last step before it takes its place.
  static llvm::Expected<WatchedStep> open(Replay &replay, StepRef step, ExecutionSettings settings);

  struct Report {
    /// What the watcher has handed to `StepExecution::report`.
    std::string bytes;
    Execution execution;
  };
  /// `prepare` sets `runWatcher`. It is a finding if the run ends without a report.
  llvm::Expected<Report> run(StepExecution::Prepare prepare, bool keepCode = false) const;

  StepRef step;
  mlir::OwningOpRef<mlir::ModuleOp> module, input;
  Setup setup;
};

} // namespace tilescope
