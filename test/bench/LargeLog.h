// Inputs of any size for the benchmarks.
#pragma once

#include "test/tools/Tools.h"

namespace tilescope {

/// Functions of a matmul and an add, each of another size.
std::string generatedModule(int functions);

/// Writes `a.mlir`, and the log of `modelPipeline` on it again and again. Returns the log's path.
std::string writeLog(const test::Scratch &scratch, size_t megabytes);

} // namespace tilescope
