// What Tilescope takes at most. docs/inputs.md states the same figures.
#pragma once

#include "llvm/Support/Error.h"

namespace tilescope {

constexpr uint64_t inputByteLimit = uint64_t{8} << 30;
constexpr uint64_t sourceByteLimit = uint64_t{2} << 30;
constexpr uint64_t sourceLineLimit = 10'000'000;
constexpr size_t stepLimit = 50'000;
constexpr int nestingLimit = 1000;

/// Refuses IR text that is too large, or nested so deeply that MLIR's parser would run out of
/// stack.
llvm::Error checkSourceLimits(llvm::StringRef name, llvm::StringRef text);

llvm::Error checkInputSize(llvm::StringRef name, uint64_t bytes);
llvm::Error checkSourceSize(llvm::StringRef name, uint64_t bytes);
llvm::Error checkStepCount(size_t steps);

} // namespace tilescope
