// How patterns and their reasons are put to the user, whichever compiler they ran in.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope {

/// `ContractionToAMX`, without namespaces. `root` is the op that it is written for, or empty.
std::string readablePatternName(llvm::StringRef debugName, llvm::StringRef root);

/// Adds one more thing that a declining pattern has said to what it said `before`.
void addReason(std::string &before, llvm::StringRef reason);

/// The reason of a pattern whose rewrite dialect conversion took back.
std::string reasonOfUndoing(llvm::StringRef stuckOp);

constexpr size_t reasonLengthLimit = 1000;

} // namespace tilescope
