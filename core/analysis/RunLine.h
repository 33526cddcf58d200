#pragma once

#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace tilescope {

/// What a lit test's RUN line asks of `mlir-opt`.
struct RunLine {
  /// As `splitPipeline` takes it.
  std::string pipeline;
  bool allowUnregistered = false;
};

/// Reads the first `// RUN:` line of `source`, which is never given to a shell. Empty where there
/// is none; an error says why the line cannot be used.
llvm::Expected<std::optional<RunLine>> readRunLine(llvm::StringRef source);

} // namespace tilescope
