// IR that comes with other text around it. Its lines keep their numbers.
#pragma once

#include "core/model/Trace.h"

#include <optional>

namespace tilescope {

struct FencedIr {
  std::string ir;
  /// How many code blocks hold IR.
  size_t blocks = 0;
};

/// The first code block of IR in a Markdown text.
std::optional<FencedIr> findFencedIr(llvm::StringRef text);

/// What a compiler prints when it fails with its reproducer sent to the terminal, as Triton does.
struct CrashOutput {
  /// The module and its reproducer block.
  std::string ir;
  std::string messages;
};

/// Nothing for a reproducer that stands alone, which is plain IR.
std::optional<CrashOutput> findCrashOutput(llvm::StringRef text);

/// The input and the passes as the output tells of them, for where they cannot be run here.
Trace importCrashOutput(const CrashOutput &output, llvm::StringRef name);

} // namespace tilescope
