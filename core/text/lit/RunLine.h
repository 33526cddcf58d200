#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// What one of a lit test's RUN lines asks of its opt tools.
struct RunLine {
  /// The passes of all its opt commands in order, as `splitPipeline` takes them.
  std::string pipeline;
  /// Why `pipeline` cannot be used, or empty.
  std::string problem;
  /// The function that a runner then executes, or empty.
  std::string entry;
  bool allowUnregistered = false;
  bool verifyDiagnostics = false;
  /// What starts a new chunk, where it has `-split-input-file`; else empty.
  std::string splitMarker;
  /// False where it runs no opt tool, and so has no pipeline that another would stand in for.
  bool hasPasses = false;
  /// Which of `Directives::runs` make, change or read its IR, in order.
  std::vector<uint32_t> directives;
};

bool isOptTool(llvm::StringRef program);

/// The RUN lines of `source`, with continued lines joined and `DEFINE` and `REDEFINE` substituted.
/// Nothing is ever given to a shell. A command that goes on with the output of another, through a
/// pipe or a file, counts as part of its line; one that reads the file anew counts as a line of its
/// own. `%p` and `%S` in a pass's options stand for `folder`.
std::vector<RunLine> readRunLines(llvm::StringRef source, llvm::StringRef folder = {});

} // namespace tilescope
