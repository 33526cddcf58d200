#pragma once

#include "core/engine/Replay.h"
#include "core/model/Figure.h"
#include "core/model/StepRef.h"

namespace tilescope {

std::string whyNoLoopCard(llvm::StringRef plainOp);

/// A loop's figure takes a compile of the whole step. This drops the loops among `figures` where
/// another figure comes first, or the step is too large for what the user has shown to want.
void dropCostlyLoops(mlir::ModuleOp module, std::vector<Figure> &figures, bool ofSelection);

/// Fills in the loops among `figures` from the step's machine code.
void completeLoopFigures(Replay &replay, const StepRef &step, std::vector<Figure> &figures);

} // namespace tilescope
