#pragma once

#include "core/text/lit/Directives.h"

namespace tilescope {

/// What lit would run for one `RunLine`, and how it would take the result.
struct LitScript {
  /// The directives that make or read its IR, and those that belong to no `RunLine`.
  std::vector<RunDirective> directives;
  /// Whether the file has no other directives to run.
  bool isWholeTest = false;
  /// Whether the file says `XFAIL: *`.
  bool expectsFailure = false;
  /// Why lit might do something else with the file, or empty.
  std::string doubt;
  bool usesFileCheck = false;
};

/// `runLine` counts from 1. The script is empty where there is no such line.
LitScript scriptOf(llvm::StringRef source, uint32_t runLine);

/// The first of lit's keywords on `line`, such as `RUN:`, or empty. Lit takes them anywhere, also
/// within a word or a string.
llvm::StringRef litKeywordOn(llvm::StringRef line);

} // namespace tilescope
