#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace tilescope {

/// What a user vouches for by trusting an input and its scripts: all that could choose a pass with
/// a side effect, or give it options. Where these are equal, a change brings nothing new to trust.
/// It errs towards too much.
std::vector<std::string> trustedParts(llvm::ArrayRef<std::string> files);

} // namespace tilescope
