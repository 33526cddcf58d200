// What differs between the versions of MLIR lies in this folder. The rest of the code is written in
// MLIR 22's names, and the build takes the sources of one of the numbered folders.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope::version {

/// What this MLIR calls the op, pass or option that is `name` in MLIR 22. The start of an op's name
/// will do: `amx.` is `x86.amx.` in MLIR 23.
std::string spelled(llvm::StringRef name);

} // namespace tilescope::version
