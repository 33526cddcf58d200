#pragma once

#include "core/engine/Isolated.h"
#include "core/engine/execute/Backend.h"
#include "core/engine/execute/Setup.h"

namespace tilescope {

/// One step being lowered, compiled and run, in a forked copy of the worker. Nothing that the
/// compiler or the code does there can harm the worker.
class StepExecution {
public:
  /// Changes the copy's IR before it is lowered, and may add to the functions that it can call.
  using Prepare = llvm::function_ref<llvm::Error(mlir::ModuleOp, std::vector<RuntimeSymbol> &)>;

  /// Starts at once, and needs none of its arguments afterwards.
  StepExecution(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                Prepare prepare = {});
  ~StepExecution();

  /// Blocks until one of `runs` has ended. The app's time limit is held off meanwhile, since each
  /// run has its own.
  static void awaitAny(llvm::ArrayRef<StepExecution *> runs, llvm::StringRef activity);
  bool ended() const { return process->ended(); }
  /// Waits for the end. Call it once.
  Execution finish(llvm::StringRef activity);

  /// From within the run: hands bytes to the worker, which finds them in `reports` after `finish`.
  static void report(std::string bytes);
  std::vector<std::string> reports;

private:
  Client &client;
  /// Files in memory that take the copy's stdout and stderr.
  std::array<int, 2> printed;
  std::unique_ptr<IsolatedProcess> process;
};

} // namespace tilescope
