#pragma once

#include "core/engine/measure/MachineLoops.h"
#include "core/engine/measure/Sampler.h"

namespace tilescope {

/// A step's machine code, with the share of the time that each part of it takes.
struct SampledCode {
  SampledCode(Disassembly disassembly, const StepOps &ops, const Machine &machine,
              llvm::ArrayRef<Sample> samples);

  /// The time at one instruction, on behalf of one op.
  struct Spot {
    size_t instruction = 0;
    OpNumber op = 0;
    /// The library function that the time was in, or empty.
    llvm::StringRef library;
    /// Null outside all loops.
    const MachineLoop *loop = nullptr;
    double share = 0;
  };

  /// Whether the time is due to how Tilescope lowers what the step has left.
  bool isPlain(const Spot &spot) const;
  std::vector<OpShare> opShares() const;
  Listing listing() const;

  Disassembly code;
  const StepOps &ops;
  const Machine &machine;
  /// By share.
  std::vector<MachineLoop> loops;
  std::vector<Spot> spots;
  uint32_t sampleCount = 0;

private:
  /// By op: the share with all that runs inside it or is called by it.
  std::vector<double> totals;
};

} // namespace tilescope
