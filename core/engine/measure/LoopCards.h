#pragma once

#include "core/engine/Replay.h"
#include "core/model/Figure.h"
#include "core/model/StepRef.h"

namespace tilescope {

/// Fills in the loops among `figures` from the step's machine code. That takes a compile, so
/// unless they are `wanted`, they are dropped where another figure comes first or the step is huge.
void completeLoopFigures(Replay &replay, const StepRef &step, mlir::ModuleOp module,
                         std::vector<Figure> &figures, bool wanted);

} // namespace tilescope
