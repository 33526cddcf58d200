#pragma once

#include "core/model/PassSpec.h"

#include "llvm/ADT/StringRef.h"

namespace tilescope {

/// What a stock pass does outside the IR, as in "writes a file", or empty. A file that the user has
/// not vouched for may not run such a pass.
std::string sideEffectOf(const PassSpec &pass);

/// Why `pass`, which has `effect`, was not run, and how to allow it.
std::string refusalOf(const PassSpec &pass, llvm::StringRef effect);

} // namespace tilescope
