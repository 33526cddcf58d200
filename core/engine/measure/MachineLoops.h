#pragma once

#include "core/engine/measure/Disassembly.h"
#include "core/model/Profile.h"

namespace tilescope {

struct MachineLoop {
  /// The loop of the step, or the op that was lowered to this one.
  OpNumber op = 0;
  /// Its instructions in order, without those of the loops inside it.
  std::vector<size_t> body;
  LoopFacts facts;
};

/// The loops of the code, with their counts. An instruction that LLVM has moved into a loop from
/// outside becomes that loop's.
std::vector<MachineLoop> findLoops(Disassembly &code, const StepOps &ops, const Machine &machine);

/// Whether two loops do the same for the same op, as where LLVM has unrolled the loop around it.
bool areCopies(const LoopFacts &first, const LoopFacts &second);

/// Sorts the loops as `Listing::loops` has them, and estimates the cycles of the first few.
void rankLoops(std::vector<MachineLoop> &loops, const Disassembly &code);

/// The text of the code. `shares` is empty, or has one for each instruction.
Listing makeListing(const Disassembly &code, const StepOps &ops, llvm::ArrayRef<MachineLoop> loops,
                    llvm::ArrayRef<double> shares);
std::vector<std::pair<uint32_t, uint32_t>> extentsOf(const StepOps &ops);

} // namespace tilescope
