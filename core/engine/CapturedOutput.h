#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>

namespace tilescope {

/// What `action` writes to a file descriptor, for the parts of MLIR that can only print.
std::string captureOutput(int descriptor, llvm::function_ref<void()> action);

} // namespace tilescope
