#pragma once

#include "core/engine/measure/Disassembly.h"

namespace tilescope {

struct Throughput {
  /// For one iteration.
  double cycles = 0;
  /// Completes "bound by ...".
  std::string bottleneck;
};

/// Runs the instructions of a loop without branches through LLVM's model of the CPU. Empty where
/// the model would give placeholders, as it does for AMX, and for all but x86.
std::optional<Throughput> estimateThroughput(const Disassembly &code, llvm::ArrayRef<size_t> body);

} // namespace tilescope
