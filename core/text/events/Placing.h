// Ties what a journal tells to the text of its steps.
#pragma once

#include "core/text/events/Journal.h"
#include "core/text/structure/TextStep.h"

namespace tilescope {

/// The journal's ops that a step holds.
struct PlacedOps {
  /// With printed lines. One that is there, but on a line that is not known, has 0.
  std::vector<Journal::OpOnLine> ops;
  /// The lines of the ops among which those are.
  std::vector<uint32_t> linesInDoubt;
};

/// `shown` is `step` as the user sees it, or null where it has no text.
PlacedOps placeOps(const Journal &journal, uint32_t step, const TextStep *shown);

/// The whole IR in the middle of the pass that made `tried`, given the op that the pass is running
/// on, and the steps before and after the pass. `after` is empty where the pass left none.
std::string irAround(const Journal &journal, const Journal::Try &tried, llvm::StringRef unit,
                     llvm::StringRef before, llvm::StringRef after);

} // namespace tilescope
