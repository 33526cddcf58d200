#pragma once

#include "core/model/Trace.h"

namespace tilescope {

/// Notes the contractions that the preset has left off its unit: the largest, and how many more.
void printMisses(llvm::ArrayRef<Diagnostic> misses, const Trace &trace);

} // namespace tilescope
