#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilescope {

/// A file's bytes, read as they are needed. Whatever is later cut off the file, as when a compiler
/// writes its log anew, reads as zeros.
llvm::Expected<std::shared_ptr<const llvm::MemoryBuffer>> mapFile(const std::string &path);

} // namespace tilescope
