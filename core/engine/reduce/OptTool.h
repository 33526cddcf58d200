// Runs the opt tool that the reader of a bug report will run, and tells its faults apart.
#pragma once

#include "core/engine/Tool.h"
#include "core/protocol/requests/ReduceRequest.h"

namespace tilescope {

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

/// Tells one crash from another: by its signal, its last words and the top of its stack.
std::string crashSite(const ToolRun &run);
/// The lines of its stderr that say most about a crash.
std::string crashExcerpt(const ToolRun &run);

/// `message` without what an edit may change: numbers, shapes and the names of values and symbols.
std::string gistOf(llvm::StringRef message);

} // namespace tilescope
