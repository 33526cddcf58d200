// A profile and a ladder in words, which the terminal and the window share.
#pragma once

#include "core/protocol/requests/ProfileRequest.h"

namespace tilescope {

/// `227 µs, 90.5 GFLOP/s, 34% of the measured vector peak of 269`, or `no speed: ...`.
std::string speedText(const ProfileRequest::Answer &answer);

/// A sentence on how much of the time is that of plain loops and not of the schedule, or empty.
std::string plainLoopsText(const Profile &profile);

/// `line 9, printed line 24`, or as much of that as is known.
std::string linesText(const OpPlace &place);

struct LoopCount {
  uint32_t count;
  /// In the singular or the plural, to suit the count.
  const char *noun;
};
/// Instructions, multiplies, loads, stores, spills and shuffles.
std::array<LoopCount, 6> countsOf(const LoopFacts &loop);
/// Sentences on its multiplies, its registers and its cycles, as far as there is anything to say.
std::vector<std::string> remarksOn(const LoopFacts &loop, llvm::StringRef machine);

/// How a rung compares with the last one before it that has a speed.
struct Gain {
  double factor = 1;
  /// The first rung after that one. The gain is that of all from there on.
  size_t since = 0;
};
/// Empty where there is nothing to compare, or the two differ by no more than timings do.
std::optional<Gain> gainAt(llvm::ArrayRef<Rung> rungs, size_t index);
/// `3.1x faster`, `1.4x slower since step 7`, or empty.
std::string gainText(llvm::ArrayRef<Rung> rungs, size_t index);

/// What holds a rung back, after a word on whose loops they are if it is a baseline.
std::string reasonText(const Rung &rung);

struct Ladder {
  explicit Ladder(llvm::ArrayRef<LadderRequest::Answer> answers);
  Roofs roofs;
  std::vector<Rung> rungs;
};

} // namespace tilescope
