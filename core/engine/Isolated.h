#pragma once

#include "core/model/Outcome.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/MLIRContext.h"

#include <vector>

namespace tilescope {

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
/// `timeoutSeconds`, unless that is 0.
IsolatedResult runIsolated(mlir::MLIRContext &context,
                           llvm::function_ref<llvm::Error(const IsolatedLink &)> work,
                           double timeoutSeconds = 0);

} // namespace tilescope
