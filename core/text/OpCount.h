#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace tilescope {

/// Whether a line of printed IR is the first of an op.
bool startsOp(llvm::StringRef line);

/// The ops that printed IR shows. It needs no parser, so live runs and logs count alike.
uint64_t countOps(llvm::StringRef text);

} // namespace tilescope
