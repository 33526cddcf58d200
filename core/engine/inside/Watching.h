#pragma once

#include "core/engine/Isolated.h"
#include "core/engine/Replay.h"

namespace tilescope {

/// Calls `work` in a forked copy of the worker with the IR that the pass of `step` starts from, for
/// it to run that pass under an observer.
llvm::Expected<IsolatedResult>
isolateBefore(Replay &replay, uint32_t step,
              llvm::function_ref<llvm::Error(mlir::ModuleOp, const IsolatedLink &)> work,
              double timeoutSeconds = 0);

/// An error where the steps were made elsewhere, or MLIR cannot be watched.
llvm::Error checkWatchable(Replay &replay);

} // namespace tilescope
