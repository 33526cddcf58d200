#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace tilescope {

/// Writes a file whole or not at all: on an error, what was there stays. Links to the file still
/// lead to it afterwards, and it keeps its mode and owner. A FIFO or a device is written into.
llvm::Error writeWhole(llvm::StringRef path, llvm::StringRef bytes);

} // namespace tilescope
