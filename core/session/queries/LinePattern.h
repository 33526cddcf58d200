#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace tilescope {

/// A regular expression in RE2's syntax that is tried on each line, in time that grows as the text
/// does. Any thread may use it.
class LinePattern {
public:
  static llvm::Expected<LinePattern> create(llvm::StringRef regex, bool ignoreCase);

  struct Line {
    /// From 1.
    uint32_t number = 0;
    llvm::StringRef text;
    /// The parts of `text` that match, up to a thousand. Empty matches are left out.
    llvm::ArrayRef<llvm::StringRef> parts;
  };
  /// Calls `found` for each line that matches, until it returns false.
  void scan(llvm::StringRef text, llvm::function_ref<bool(const Line &)> found) const;

  /// For another thread: threads that share an automaton slow each other down.
  LinePattern unshared() const;

  llvm::StringRef regex() const { return typed; }

private:
  bool matchLine(llvm::StringRef line, std::vector<llvm::StringRef> &parts) const;

  std::string typed;
  /// All that the expression matches, where that is one text. Else empty.
  std::string literal;
  std::shared_ptr<const re2::RE2> compiled;
  /// Each match holds one of these words, in some case. Empty where no such words are known.
  std::vector<std::string> needles;
};

} // namespace tilescope
