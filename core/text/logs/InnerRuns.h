// A pass may run a pipeline of its own, whose passes print dumps like any other. Those belong to
// the outer pass's step. A `Before` and an `After` dump enclose them; a log with only one kind
// does not mark them, so there they are told by how the two stock passes of this sort work.
#pragma once

#include "core/text/logs/PassOrder.h"

namespace tilescope {

struct PlacedDump {
  Unit unit;
  const Dump *dump;
  /// Whether its pass ran on the outermost module.
  bool whole;
};

/// Whether all are `Before` dumps, or all `After` dumps.
bool isOfOneKind(llvm::ArrayRef<PlacedDump> dumps);

/// Finds the dumps between the two of an outer pass, and those of the inliner's own pipeline.
InnerDumps findInnerDumps(llvm::ArrayRef<PlacedDump> dumps);

/// Moves the rounds of each `composite-fixed-point-pass` from `strands` to `inner`. The strands are
/// what one pipeline printed for different ops, all `Before` or all `After` the passes.
void takeFixedPointRounds(llvm::MutableArrayRef<std::vector<PassDumps>> strands, InnerDumps &inner);

} // namespace tilescope
