#pragma once

#include "core/model/Profile.h"

namespace tilescope {

/// What one iteration of an innermost loop does in the machine code.
struct LoopFigure {
  static constexpr const char *kind = "loop";

  /// The printed lines of the loop's op, or of its branches.
  std::vector<uint32_t> branchLines;
  std::string machine;
  /// Absent where it has no machine code of its own, for the reason given.
  std::optional<LoopFacts> facts;
  std::string whyNone;
  /// LLVM has unrolled it whole, and the facts are those of the loop around it.
  bool unrolled = false;
  TILESCOPE_FIELDS(branchLines, machine, facts, whyNone, unrolled)
};

} // namespace tilescope
