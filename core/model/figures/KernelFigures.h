// The figures about any kernel: what a lowering needs, and what a loop costs.
#pragma once

#include "core/model/Checklist.h"

#include <cstdint>

namespace tilescope {

/// A contraction against what the lowerings for matrix and dot instructions need.
struct ChecklistFigure {
  static constexpr const char *kind = "checklist";

  std::string types;
  /// The one that the pipeline tries comes first.
  std::vector<Checklist> checklists;
  TILESCOPE_FIELDS(types, checklists)
};

/// What one iteration of an innermost loop does.
struct LoopFigure {
  static constexpr const char *kind = "loop";
  enum Work : uint8_t { Multiplies, Loads, Stores, Shuffles };

  struct Tally {
    std::string op;
    uint32_t count = 0;
    /// Of the first.
    uint32_t printedLine = 0;
    TILESCOPE_FIELDS(op, count, printedLine)
  };
  /// By `Work`.
  std::vector<std::vector<Tally>> work{4};
  /// How many accumulators the loop carries from one iteration to the next, and how many it loads.
  uint32_t carried = 0, reloaded = 0;
  /// The first load of an accumulator, or 0.
  uint32_t reloadLine = 0;
  /// The first `alloca` in the loop, or 0.
  uint32_t allocaLine = 0;

  uint32_t total(Work what) const {
    uint32_t sum = 0;
    for (const Tally &tally : work[what])
      sum += tally.count;
    return sum;
  }
  TILESCOPE_FIELDS(work, carried, reloaded, reloadLine, allocaLine)
};

} // namespace tilescope
