#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// A `// RUN:`, with its continuations joined and `DEFINE` and `REDEFINE` substituted.
struct RunDirective {
  std::string text;
  /// Where it starts in the file.
  uint32_t line = 0;
};

struct Directives {
  std::vector<RunDirective> runs;
  /// Whether reading stopped at substitutions that never end.
  bool endless = false;
  /// How many of the file's lines were taken for directives.
  size_t lineCount = 0;
  /// A slip that is forgiven here and that lit may not forgive, or empty.
  std::string slip;
};

Directives readDirectives(llvm::StringRef source);

} // namespace tilescope
