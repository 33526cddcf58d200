// Runs the programs that the reader of a bug report will run, and reads how they end.
#pragma once

#include "core/model/Outcome.h"
#include "core/protocol/requests/ReduceRequest.h"

namespace tilescope {

struct ToolRun {
  /// `Finished` for exit status 0, `TimedOut`, or else `Crashed`, with or without a signal.
  Outcome outcome;
  std::string out, err;
  double cpuSeconds = 0;

  bool succeeded() const { return std::holds_alternative<Finished>(outcome); }
  bool timedOut() const { return std::holds_alternative<TimedOut>(outcome); }
  /// The signal that killed it, or 0.
  int signal() const;
  /// The messages of its diagnostics of one severity, such as `error`, without their places.
  std::vector<std::string> messages(llvm::StringRef severity) const;
  /// Tells one crash from another: by its signal, its last words and the top of its stack.
  std::string crashSite() const;
  /// The lines of its stderr that say most about a crash.
  std::string crashExcerpt() const;
};

/// It is stopped once it has computed for `limitSeconds`, or has rested for twice as long. So a
/// busy machine does not make it look hung.
ToolRun runTool(std::vector<std::string> command, llvm::StringRef input, double limitSeconds);

/// The path of one of LLVM's own programs beside our libMLIR, or empty where it is not installed.
std::string stockProgram(llvm::StringRef name);

/// An opt tool, in a fresh process for each run, as a lit test has it.
struct OptTool {
  /// Without it, the tool is `mlir-opt`, or `tilescope-opt` where a pass is ours.
  OwnTool own;
  Dialects dialects;

  std::string programFor(llvm::ArrayRef<PassSpec> passes) const;
  ToolRun run(llvm::StringRef text, llvm::ArrayRef<PassSpec> passes, double limitSeconds,
              llvm::ArrayRef<std::string> flags = {}) const;
  /// The same for a shell. Without a `file`, it reads its standard input.
  std::string command(llvm::StringRef file, llvm::ArrayRef<PassSpec> passes) const;
};

/// `message` without what an edit may change: numbers, shapes and the names of values and symbols.
std::string gistOf(llvm::StringRef message);

} // namespace tilescope
