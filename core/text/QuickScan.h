// Passes over a large text at the speed of memory.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace tilescope {

/// Where `word`, which is ASCII and not empty, first stands from `from` on; or `npos`.
size_t findInAnyCase(llvm::StringRef text, llvm::StringRef word, size_t from = 0);

size_t countLineEnds(llvm::StringRef text);

/// As `text.split('\n').first`, which makes one more call for each line.
inline llvm::StringRef firstLineOf(llvm::StringRef text) {
  return text.take_front(text.find('\n'));
}

} // namespace tilescope
