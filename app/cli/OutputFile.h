#pragma once

#include "core/session/InputFiles.h"

namespace tilescope {

/// Writes `bytes` to `path`, whole or not at all; `-` is stdout. It refuses to replace an input.
llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes, const InputFiles &inputs);

} // namespace tilescope
