#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <vector>

namespace tilescope {

/// What is compared of one item of a sequence.
struct AlignmentKey {
  /// Items can be paired if these are equal.
  uint64_t shape = 0;
  /// Tells items of one shape apart. Equal contexts imply equal shapes.
  uint64_t context = 0;
};

constexpr uint32_t unpaired = UINT32_MAX;

/// For each of `before`, the index of its partner in `after`, or `unpaired`. Partners ascend. It
/// anchors on items that are unique and finds a shortest edit between anchors. Where that would
/// take long it settles for a good one, so the time stays linear.
std::vector<uint32_t> align(llvm::ArrayRef<AlignmentKey> before,
                            llvm::ArrayRef<AlignmentKey> after);

} // namespace tilescope
