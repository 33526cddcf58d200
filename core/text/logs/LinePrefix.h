#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace tilescope {

/// What a tool has put before each line of another's output, learnt from one example. Given
/// `#7 9.81 > `, it also knows `#7 10.02 > `: numbers, names and padding may vary from line to
/// line, and punctuation may not.
class LinePrefix {
public:
  /// `example` must outlive this.
  explicit LinePrefix(llvm::StringRef example);

  /// Whether most of the first lines of `text` carry it. One line may have a prefix of its own.
  bool runsThrough(llvm::StringRef text) const;
  /// Lines that lack it stay as they are.
  std::string removeFrom(llvm::StringRef text) const;

private:
  std::optional<llvm::StringRef> restOf(llvm::StringRef line) const;
  bool wordsMatch(llvm::StringRef expected, llvm::StringRef word) const;

  /// Words, and single characters of punctuation.
  llvm::SmallVector<llvm::StringRef> tokens;
  /// The blanks after the last token. Any more are the line's own indentation.
  size_t gap = 0;
  bool hasPunctuation = false;
};

} // namespace tilescope
