#pragma once

#include "core/model/Figure.h"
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

/// Whether it is the card of a loop that has machine code, which takes a compile to fill in.
inline bool needsCode(const Figure &figure) {
  return figure.kind == LoopFigure::kind && decode<LoopFigure>(figure.data).whyNone.empty();
}

} // namespace tilescope
