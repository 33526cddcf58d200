// Runs a program such as `mlir-opt` as a lit test would, with all its files in memory.
#pragma once

#include "core/base/Descriptor.h"
#include "core/model/Outcome.h"

#include <cmath>
#include <vector>

namespace tilescope {

/// A file that vanishes with this object, or with the worker.
class MemoryFile {
public:
  /// Stand-ins for weights are filled in.
  explicit MemoryFile(llvm::StringRef bytes = {});
  /// A name by which a child can open it.
  std::string path() const;
  /// The error says that it has grown to the limit on what a tool may write.
  llvm::Expected<std::string> read() const;
  llvm::Error write(llvm::StringRef bytes) const;

  Descriptor descriptor;
};

struct ToolRun {
  /// `Finished` for exit status 0, and `Crashed` for any other or for a signal. `Failed` where the
  /// tool is not to blame: it did not start, was killed, or wrote more than is kept.
  Outcome outcome;
  std::string out, err;
  double cpuSeconds = 0;

  bool succeeded() const { return std::holds_alternative<Finished>(outcome); }
  bool timedOut() const { return std::holds_alternative<TimedOut>(outcome); }
  /// The signal that killed it, or 0.
  int signal() const;
  /// The status that it exited with, or 0.
  int exitCode() const;
  /// The messages of its diagnostics of one severity, such as `error`, without their places.
  std::vector<std::string> messages(llvm::StringRef severity) const;
};

/// It is stopped once it has computed for `limitSeconds`, or has rested for twice as long. So a
/// busy machine does not make it look hung. With `mergesErrors`, as with `2>&1`, all that it prints
/// is in `out`.
ToolRun runTool(std::vector<std::string> command, llvm::StringRef input,
                double limitSeconds = INFINITY, bool mergesErrors = false);

/// The path of one of LLVM's own programs beside our libMLIR, or empty where it is not installed.
std::string stockProgram(llvm::StringRef name);

} // namespace tilescope
