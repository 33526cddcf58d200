#pragma once

#include "core/model/Diagnostic.h"

namespace tilescope {

/// Why a file that MLIR 22 rejects may be sound elsewhere: it is from an older or a newer MLIR, or
/// uses another project's dialect. Empty for what looks like an ordinary mistake. The parser blames
/// the end of a line for what it meets on `nextLine`.
std::string explainLoadFailure(const Diagnostic &error, llvm::StringRef nextLine);

} // namespace tilescope
