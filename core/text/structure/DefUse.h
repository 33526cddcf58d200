#pragma once

#include "core/model/Graph.h"
#include "core/model/Snapshot.h"
#include "core/text/structure/Structure.h"

namespace tilescope {

/// Which part of the IR a graph shows.
struct GraphWindow {
  /// The op in the middle, or 0.
  uint32_t line = 0;
  uint32_t nodeLimit = 60;
  /// The lines of the ops whose regions the user has folded, and has opened.
  llvm::ArrayRef<uint32_t> folded, opened;
};

/// The function around the op on `line`, or else the largest one.
Structure::Id functionAt(const Structure &ir, uint32_t line);

/// The def-use graph around one op, with constants written into their users and regions folded.
/// `text` has the lines that `ir` counts in.
Graph defUseGraph(const Structure &ir, const Snapshot &text, const GraphWindow &window);

} // namespace tilescope
