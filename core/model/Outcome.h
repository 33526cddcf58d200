#pragma once

#include "core/base/Fields.h"

#include "llvm/Support/Error.h"

#include <string>
#include <variant>

namespace tilescope {

struct Finished {};
/// The worker refused or gave up, and said why.
struct Failed {
  std::string message;
  /// See `Finding`.
  bool finding = false;
  TILESCOPE_FIELDS(message, finding)
};
/// The worker died, by a signal or, where `signal` is 0, by exiting.
struct Crashed {
  int signal = 0;
  int exitCode = 0;
  TILESCOPE_FIELDS(signal, exitCode)
};
struct TimedOut {
  double seconds = 0;
  TILESCOPE_FIELDS(seconds)
};
struct Cancelled {};

/// How a worker's job ended.
using Outcome = std::variant<Finished, Failed, Crashed, TimedOut, Cancelled>;

/// From the status that `waitpid` gives.
Crashed howProcessEnded(int status);

/// Says what happened to `activity`, the last thing that the worker announced:
/// "step 3 (cse) crashed with SIGSEGV (segmentation fault)".
std::string describe(const Outcome &outcome, llvm::StringRef activity);

/// Success for `Finished`. Crashes and timeouts are findings.
llvm::Error toError(const Outcome &outcome, llvm::StringRef activity);

/// `Finished` for success, else `Failed`.
Outcome toOutcome(llvm::Error error);

} // namespace tilescope
