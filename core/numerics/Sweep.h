// Which other numbers a sweep tries, and which of them won.
#pragma once

#include "core/numerics/SweepSpace.h"
#include "core/protocol/requests/SweepRequest.h"

namespace tilescope {

/// How the label of the first candidate starts.
constexpr llvm::StringLiteral presentLabel = "as it is";

/// Every combination of these is tried. With none, a spread of each size by itself.
struct SweepChoice {
  /// For a preset: `6x64`, and `32x32x64`.
  std::vector<std::string> tiles, blocks;
  /// `NAME=VALUES`, with names as `SweepSpace::find` takes them. `NAME+NAME` get the same values.
  /// Those have commas between, and each is a number, `6x64` for a list, `2..8` or `16..64:16`.
  std::vector<std::string> varied;
};

/// The present numbers, then the others.
llvm::Expected<std::vector<SweepRequest::Candidate>> sweepCandidates(SweepSpace space,
                                                                     const SweepChoice &choice);

/// `script` as `candidate` has it.
Source withNumbersOf(const SweepRequest::Candidate &candidate, Source script);
/// `tile_sizes on line 22: 4 → 6, 24 → 16`, or empty.
std::string changesText(const SweepRequest::Candidate &candidate);
/// Which of the `candidates` of `swept` is what `now` holds, if any is.
std::optional<size_t> candidateInUse(const SweepSpace &swept,
                                     llvm::ArrayRef<SweepRequest::Candidate> candidates,
                                     const SweepSpace &now);

/// A sentence on what the results of a candidate that has a speed were held to.
std::string assuranceOf(const SweepRequest::Answer &answer);

/// The fastest that has passed a check, or null.
const SweepRequest::Answer *fastest(llvm::ArrayRef<SweepRequest::Answer> answers);

} // namespace tilescope
