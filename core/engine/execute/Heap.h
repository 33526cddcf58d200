// The allocator that compiled programs get in place of the C library's.
#pragma once

#include "passes/emulate/Emulator.h"

namespace tilescope::heap {

/// Frees the large blocks of earlier calls. From now on, blocks have guard zones and start out
/// filled with `freshByte`. The run stops when they take more than `limitBytes`. Freeing memory
/// within `borrowed` does nothing.
void startChecked(uint8_t freshByte, uint64_t limitBytes, llvm::ArrayRef<uint8_t> borrowed);
/// Stops the run if it has written beside a block that it still holds.
void checkGuards();
/// From now on, blocks cost what the C library's do.
void startFast();
/// Frees the blocks that the program has taken and kept since `startFast`. Earlier ones stay, since
/// a global may point to them.
void releaseFast();

/// `malloc`, `free` and their kin.
std::vector<RuntimeSymbol> symbols();

} // namespace tilescope::heap
