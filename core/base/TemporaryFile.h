#pragma once

#include "core/base/Descriptor.h"

namespace tilescope {

/// A file on disk that has no name, and so goes with its last descriptor or mapping.
Descriptor openTemporaryFile();

/// Whether all of `bytes` were written.
bool writeAt(int file, llvm::StringRef bytes, uint64_t offset);

} // namespace tilescope
