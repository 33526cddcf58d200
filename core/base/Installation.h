#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope {

/// Our version and LLVM's.
std::string buildIdentity();

/// The path of the program that is running.
std::string ownPath();

/// The path of one of our programs, which all lie in one folder.
std::string programPath(llvm::StringRef name);

/// The path of a bundled file or folder, such as `samples`.
std::string dataPath(llvm::StringRef name);

} // namespace tilescope
