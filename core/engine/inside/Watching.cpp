#include "core/engine/inside/Watching.h"

#include "core/engine/inside/Observer.h"

namespace tilescope {

llvm::Error checkWatchable(Replay &replay) {
  if (!replay.program().replayable)
    return makeError("the passes of a log cannot be replayed, nor those of a trace that needs "
                     "another build, a plugin or a script. Open the .mlir file itself");
  return checkObservable(replay.context());
}

llvm::Expected<IsolatedResult>
isolateBefore(Replay &replay, uint32_t step,
              llvm::function_ref<llvm::Error(mlir::ModuleOp, const IsolatedLink &)> work,
              double timeoutSeconds) {
  if (llvm::Error error = checkWatchable(replay))
    return error;
  if (step == 0 || step > replay.program().passes.size())
    return makeError("step {0} is not a pass", step);
  llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step - 1);
  if (!module)
    return module.takeError();
  return runIsolated(
      replay.context(), [&](const IsolatedLink &link) { return work(*module, link); },
      timeoutSeconds);
}

} // namespace tilescope
