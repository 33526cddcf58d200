#include "core/engine/traffic/WatchedStep.h"

#include "core/engine/execute/Lowering.h"
#include "core/engine/inside/Moment.h"

namespace tilescope {

llvm::Expected<WatchedStep> WatchedStep::open(Replay &replay, StepRef step,
                                              ExecutionSettings settings) {
  if (settings.backend && settings.backend != BackendId::emulated())
    return makeError("only the emulators can be watched, and not the back end '{0}'",
                     settings.backend.name);
  settings.backend = BackendId::emulated();
  WatchedStep watched{std::move(step)};
  if (llvm::Error error = moduleAt(replay, watched.step).moveInto(watched.module))
    return error;
  while (watched.step.index > 0 && holdsOps(*watched.module, {"gpu.binary"})) {
    watched.step = StepRef{watched.step.index - 1};
    if (llvm::Error error = replay.copyAt(watched.step.index).moveInto(watched.module))
      return error;
  }
  if (llvm::Error error = makeSetup(replay, settings, replay.program().target, watched.step.index)
                              .moveInto(watched.setup))
    return error;
  if (llvm::Error error = loadInput(replay, settings).moveInto(watched.input))
    return error;
  return watched;
}

llvm::Expected<WatchedStep::Report> WatchedStep::run(StepExecution::Prepare prepare,
                                                     bool keepCode) const {
  StepExecution running(*module, setup, {.cache = keepCode, .quick = true}, {}, prepare);
  Execution execution = running.finish("the watched run of step " + step.text());
  if (running.reports.empty())
    return makeFinding("step {0} {1}: {2}", step.text(),
                       execution.ending == Ending::NotRun ? "cannot run" : "did not finish",
                       execution.problem);
  return Report{std::move(running.reports.front()), std::move(execution)};
}

} // namespace tilescope
