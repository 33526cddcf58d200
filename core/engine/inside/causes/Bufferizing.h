#pragma once

#include "core/engine/inside/causes/Wording.h"

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"

namespace tilescope {

/// A cause for each operand within `root` that is not bufferized in place, and for what made the
/// analysis fail. The analysis must have just run with `printConflicts`.
std::vector<RootCause> explainCopies(mlir::Operation *root,
                                     const mlir::bufferization::OneShotAnalysisState &state,
                                     bool analysisFailed, const Wording &wording);

/// Removes what `printConflicts` has written on the ops.
void eraseConflictMarks(mlir::Operation *root);

} // namespace tilescope
