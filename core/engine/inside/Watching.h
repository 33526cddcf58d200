#pragma once

#include "core/engine/Isolated.h"
#include "core/engine/Replay.h"

namespace tilescope {

/// Calls `work` in a forked copy of the worker with the IR that the pass of `step` starts from, for
/// it to run that pass under an observer. `needs` is what that must see beyond the children.
llvm::Expected<IsolatedResult>
isolateBefore(Replay &replay, uint32_t step, llvm::ArrayRef<Sight> needs,
              llvm::function_ref<llvm::Error(mlir::ModuleOp, const IsolatedLink &)> work,
              double timeoutSeconds = 0);

/// An error, naming the hook, where an observer would not see all that it `needs`.
llvm::Error checkHooks(Replay &replay, llvm::ArrayRef<Sight> needs);

/// An error that says what would supply `capability`, where the input lacks it.
llvm::Error checkCapability(const Replay &replay, Capability capability);

} // namespace tilescope
