// Names, remarks and logs can hold characters that command a terminal or reorder its text. In this
// program, `llvm::outs()` and `llvm::errs()` spell those out, as `\u001b`, which JSON reads as the
// same character. They do so in a pipe too, as that often ends in a terminal.
#pragma once

#include "llvm/Support/Error.h"

namespace tilescope {

/// What these streams turn into a real ESC. No input can hold it, since each process draws its own.
const std::string &ownEscape();

/// Prints what another program may read, such as IR: byte for byte, unless stdout is a terminal.
void printData(llvm::StringRef bytes);

/// Flushes stdout, and fails if some of it has been lost since the last call.
llvm::Error flushOutput();

} // namespace tilescope
