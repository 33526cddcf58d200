#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace tilescope {

/// Whether a line of printed IR is the first of an op.
bool startsOp(llvm::StringRef line);

/// The name of an op that stands within the line of another, as in `vector.mask %m { arith.addf
/// ... }`, or empty.
llvm::StringRef inlineOpOn(llvm::StringRef line);
/// How many ops begin on a line.
unsigned opsOn(llvm::StringRef line);

/// The ops that printed IR shows. It needs no parser, so live runs and logs count alike.
uint64_t countOps(llvm::StringRef text);

} // namespace tilescope
