#pragma once

#include "core/model/Diagnostic.h"

namespace tilescope {

/// The parts of `source` between lines that hold `marker`.
std::vector<llvm::StringRef> splitChunks(llvm::StringRef source, llvm::StringRef marker);

/// `chunk`, a part of `source`, after as many empty lines as keep its line numbers true.
std::string withTrueLineNumbers(llvm::StringRef source, llvm::StringRef chunk);

/// A comment such as `// expected-error @+1 {{text}}`.
struct Expectation {
  Severity severity;
  /// 0 for a diagnostic without a location.
  uint32_t line;
  /// Text that the message holds; with `-re`, regular expressions stand in it between `{{` and
  /// `}}`.
  std::string text;
  bool hasExpressions;

  bool matches(const Diagnostic &diagnostic) const;
};

/// The errors, warnings and remarks that `source` expects. Notes travel within their diagnostics.
std::vector<Expectation> readExpectations(llvm::StringRef source);

} // namespace tilescope
