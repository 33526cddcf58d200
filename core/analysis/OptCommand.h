#pragma once

#include "core/model/Trace.h"

namespace tilescope {

/// A shell command that prints the IR after `step`: `mlir-opt`'s, or `tilescope-opt`'s where a pass
/// is ours.
std::string optCommand(const Trace &trace, uint32_t step);

/// A shell command that runs a reproducer of the steps from `first` to `last`.
std::string reproducerCommand(const Trace &trace, uint32_t first, uint32_t last,
                              llvm::StringRef path);

} // namespace tilescope
