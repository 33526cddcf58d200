#pragma once

#include "llvm/ADT/StringMap.h"

namespace tilescope {

/// Whether this computer has each CPU feature, by LLVM's names. It includes those of SME, which
/// LLVM's own list leaves out on Linux.
const llvm::StringMap<bool> &hostFeatures();

} // namespace tilescope
