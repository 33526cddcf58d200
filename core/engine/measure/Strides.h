// The loops that walk across the rows of a buffer, whatever its elements and however it is indexed.
#pragma once

#include "core/engine/measure/StepOps.h"

namespace llvm {
class Module;
}

namespace tilescope {

/// A loop that uses a little of each row, and meets more rows than the first cache holds.
struct Stride {
  OpNumber loop = 0, access = 0;
  /// From one iteration to the next, and how much of that it uses. `bytes` is 0 where it is
  /// dynamic.
  uint64_t bytes = 0, bytesUsed = 0;
  /// Whether the stride and the number of rows are known. Else the rows are taken to be many.
  bool isStatic = false;
};

/// `module` is not optimized yet, and its lines are the numbers of ops.
std::vector<Stride> findStrides(const llvm::Module &module, uint64_t firstCacheBytes);

} // namespace tilescope
