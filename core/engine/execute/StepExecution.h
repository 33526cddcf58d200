#pragma once

#include "core/engine/Isolated.h"
#include "core/engine/execute/Backend.h"
#include "core/engine/execute/Setup.h"

namespace tilescope {

/// How steps run to be compared.
constexpr ExecutionMode comparingMode{.poison = true, .quick = true, .repeatable = true};

/// One step being lowered, compiled and run, in a forked copy of the worker. Nothing that the
/// compiler or the code does there can harm the worker.
class StepExecution {
public:
  /// Changes the copy's IR before it is lowered, and may add to the functions that it can call.
  using Prepare = llvm::function_ref<llvm::Error(mlir::ModuleOp, std::vector<RuntimeSymbol> &)>;

  /// Calls the step on each of `sets`, or on the experiment's data where there are none. It starts
  /// at once, and needs none of its arguments afterwards.
  StepExecution(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                llvm::ArrayRef<const DataSet *> sets = {}, Prepare prepare = {});
  /// Does other work in such a copy.
  StepExecution(mlir::MLIRContext &context, const Setup &setup,
                llvm::function_ref<llvm::Error()> work);
  ~StepExecution();

  /// Blocks until one of `runs` has ended. The app's time limit is held off meanwhile, since each
  /// run has its own.
  static void awaitAny(llvm::ArrayRef<StepExecution *> runs, llvm::StringRef activity);
  bool ended() const { return process->ended(); }
  /// Waits for the end, and gives an execution for each set. Those after one that did not finish
  /// are `NotRun`, with no problem of their own. Call it once.
  std::vector<Execution> finishAll(llvm::StringRef activity);
  Execution finish(llvm::StringRef activity) { return std::move(finishAll(activity).front()); }

  /// From within the run: hands bytes to the worker, which finds them in `reports` after `finish`.
  static void report(std::string bytes);
  std::vector<std::string> reports;

private:
  void explainEnd(Execution &execution, bool started, const std::optional<Hazard> &fatal) const;

  Client &client;
  size_t setCount = 1;
  /// Files in memory that take the copy's stdout and stderr.
  std::array<int, 2> printed;
  std::unique_ptr<IsolatedProcess> process;
};

} // namespace tilescope
