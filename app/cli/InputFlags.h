#pragma once

#include "app/cli/Flags.h"
#include "app/cli/ProgressLine.h"
#include "core/session/Session.h"

namespace tilescope {

/// INPUT and the flags that every command takes, and the run that they open.
class InputFlags {
public:
  void declare(Flags &flags, bool inputRequired = true);
  /// Declares `--against`, for a command that compares results.
  void declareAgainst(Flags &flags);
  /// Reads that file into `options`. `open` does so itself.
  llvm::Error readAgainst();

  /// Checks the flags without opening the input.
  llvm::Error validate() const;

  /// Opens the input, says on stderr which pipeline was chosen, and traces it up to `through`.
  /// Requests can reach any step, so a command that reads no snapshots passes `0`.
  /// `progress` sees the trace as it grows.
  llvm::Expected<Run &> open(llvm::StringRef through,
                             llvm::function_ref<void(const Trace &)> progress = {});

  /// What `open` has opened, also where it then refused the input; or null.
  Run *run() const { return session.run(); }

  OpenOptions options{.timeoutSeconds = 300};
  bool json = false;
  uint64_t seed = 0;
  ProgressLine progressLine;

private:
  llvm::Error checkValues() const;
  /// Has a worker tell a mistyped flag from a pass.
  llvm::Error checkPassFlags() const;

  Session session;
  std::optional<std::string> againstPath;
  /// The flags that are none of ours, as they were spelled.
  std::vector<std::string> passFlags;
};

/// Declares `--step`.
void declareStep(Flags &flags, std::string &step);

/// Opens the input as `InputFlags::open` does, and reads `--step` for it.
struct RunAtStep {
  Run &run;
  StepRef step;
};
llvm::Expected<RunAtStep> openAtStep(InputFlags &input, llvm::StringRef step,
                                     llvm::StringRef through);

/// Blocks for the printed IR at `step`. Where the pipeline stopped earlier, the error says how.
llvm::Expected<std::shared_ptr<const Snapshot>> awaitIr(Run &run, const StepRef &step);

/// A finding that says how the pipeline stopped, where it did so at or before `step`.
llvm::Error pipelineFault(const Trace &trace, uint32_t step);

} // namespace tilescope
