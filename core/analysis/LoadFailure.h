#pragma once

#include "core/model/Diagnostic.h"

namespace tilescope {

/// Why a file that MLIR 22 rejects may be sound elsewhere: it is from an older or a newer MLIR, or
/// uses another project's dialect. Empty for what looks like an ordinary mistake.
std::string explainLoadFailure(const Diagnostic &error);

} // namespace tilescope
