#pragma once

#include "core/base/Process.h"
#include "core/model/Outcome.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/MLIRContext.h"

#include <vector>

namespace tilescope {

/// As `fork`. In the copy, `context` uses one thread.
pid_t forkWithOneThread(mlir::MLIRContext &context);

/// The forked copy's way back to the worker.
class IsolatedLink {
public:
  explicit IsolatedLink(int socket) : socket(socket) {}
  /// What has been sent survives a crash.
  void send(llvm::StringRef message) const;
  /// Ends the copy on the spot, however deep in a pass it is.
  [[noreturn]] void finish(llvm::Error error = llvm::Error::success()) const;

private:
  int socket;
};

struct IsolatedResult {
  Outcome outcome;
  std::vector<std::string> messages;
};

/// Runs `work` in a forked copy of this process, in which `context` uses one thread. The copy may
/// change any IR, crash or stop half-way, and the worker keeps what it had. It is killed after
/// `timeoutSeconds`, unless that is 0, or with this object.
class IsolatedProcess {
public:
  IsolatedProcess(mlir::MLIRContext &context,
                  llvm::function_ref<llvm::Error(const IsolatedLink &)> work,
                  double timeoutSeconds = 0);

  bool ended() const { return copy.id() <= 0; }
  /// Readable when `receive` would not wait long.
  int descriptor() const { return socket; }
  /// Waits for the next message or for the end.
  void receive();
  /// Kills the copy, and records `outcome`.
  void stop(Outcome outcome);

  /// Its outcome holds once the copy has ended.
  IsolatedResult result;

private:
  Descriptor socket;
  Process copy;
  double timeoutSeconds;
};

/// Waits for an `IsolatedProcess`.
IsolatedResult runIsolated(mlir::MLIRContext &context,
                           llvm::function_ref<llvm::Error(const IsolatedLink &)> work,
                           double timeoutSeconds = 0);

} // namespace tilescope
