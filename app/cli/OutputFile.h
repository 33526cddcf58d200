#pragma once

#include "llvm/Support/Error.h"

namespace tilescope {

/// Writes `bytes` to `path`, whole or not at all; `-` is stdout. It refuses to replace `inputPath`.
llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes, llvm::StringRef inputPath);

} // namespace tilescope
