#include "core/engine/inside/Watching.h"

namespace tilescope {

llvm::Error checkHooks(Replay &replay, llvm::ArrayRef<Sight> needs) {
  if (!replay.lostHooks)
    replay.lostHooks = findLostHooks(Registered<Hook>::all());
  return checkSights(needs, *replay.lostHooks);
}

llvm::Error checkCapability(const Replay &replay, Capability capability) {
  return replay.program().has(capability) ? llvm::Error::success()
                                          : makeError("{0}", explainLackOf(capability));
}

llvm::Expected<IsolatedResult>
isolateBefore(Replay &replay, uint32_t step, llvm::ArrayRef<Sight> needs,
              llvm::function_ref<llvm::Error(mlir::ModuleOp, const IsolatedLink &)> work,
              double timeoutSeconds) {
  if (llvm::Error error = checkCapability(replay, Capability::Rewrites))
    return error;
  std::vector sights{Sight::Patterns, Sight::Drivers, Sight::Folds, Sight::Erasures,
                     Sight::Transforms};
  llvm::append_range(sights, needs);
  if (llvm::Error error = checkHooks(replay, sights))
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
