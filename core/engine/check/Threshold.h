// Says for which inputs a step that agrees on ordinary data does not.
#pragma once

#include "core/engine/check/Subject.h"

namespace tilescope {

/// "NaN above 44.4", or empty where no one argument's size explains the judgement. It runs the
/// reference, so use it only in a forked copy of the worker.
std::string findThreshold(mlir::ModuleOp input, mlir::ModuleOp step, const Subject &subject,
                          const Judgement &judgement);

} // namespace tilescope
