// Finds out where a thread spends its time, with a timer and a signal. That needs neither hardware
// counters nor privileges.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <array>
#include <vector>

namespace tilescope {

struct Sample {
  /// Offsets into the code, innermost first. All but the first are addresses to return to.
  std::array<uint32_t, 8> frames;
  uint8_t depth = 0;
  /// The thread was in a function outside the code, and so the first is one too.
  bool inLibrary = false;
};

struct Sampling {
  std::vector<Sample> samples;
  /// The thread's mean CPU time for a call, with that of taking the samples.
  double secondsWorkedInCall = 0;
};

/// Makes `call`, which takes about `callSeconds`, at least once and until this thread has worked
/// for `seconds`. Gives the samples that fell into the code from `start` on, or into what it calls.
/// One process may do so once at a time.
llvm::Expected<Sampling> takeSamples(const void *start, size_t size,
                                     llvm::function_ref<void()> call, double callSeconds,
                                     double seconds);

} // namespace tilescope
