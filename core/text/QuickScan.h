// Passes over a large text at the speed of memory.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace tilescope {

/// Where `word`, which is ASCII and not empty, first stands from `from` on; or `npos`.
size_t findInAnyCase(llvm::StringRef text, llvm::StringRef word, size_t from = 0);

size_t countLineEnds(llvm::StringRef text);

} // namespace tilescope
