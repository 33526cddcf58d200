#pragma once

#include "core/engine/Client.h"
#include "core/protocol/requests/TraceRequest.h"

#include "mlir/IR/BuiltinOps.h"

#include <deque>
#include <sys/types.h>

namespace tilescope {

/// Sends the text of each step.
class StepPrinter {
public:
  explicit StepPrinter(Progress<TraceRequest> progress) : progress(progress) {}
  StepPrinter(const StepPrinter &) = delete;
  ~StepPrinter() { finish(); }

  /// Prints a module that has been through the verifier, whatever its verdict.
  void print(uint32_t step, mlir::ModuleOp module, bool isValid);
  /// Leaves verifying and printing to a forked copy of the process, so that the next pass can start
  /// at once. The copy outlasts a crash of that pass. If the verifier has anything to say, the copy
  /// calls `abandonExecution`.
  void verifyAndPrintAside(uint32_t step, mlir::ModuleOp module);
  /// Waits for the copies.
  void finish() { waitUntilAtMost(0); }

private:
  void waitUntilAtMost(size_t count);
  void sendText(uint32_t step, std::string text);

  Progress<TraceRequest> progress;
  std::deque<pid_t> copies;
};

/// Ends the worker and its copies. The app then finds a step that has ended and has no text, and
/// runs the pipeline again with `TraceRequest::inOrder`.
[[noreturn]] void abandonExecution();

} // namespace tilescope
