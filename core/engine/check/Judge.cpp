#include "core/engine/check/Judge.h"

#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Workload.h"
#include "core/numerics/Inputs.h"

namespace tilescope {

Judge::Judge(mlir::ModuleOp module, Execution plain, const Setup &setup, ToleranceChoice tolerance)
    : module(module.clone()), setup(setup), tolerance(tolerance), reference{std::move(plain)} {
  if (holdsNan(reference.plain))
    takeSecondOpinions();
}

void Judge::takeSecondOpinions() {
  consulted = true;
  auto ifFinished = [](StepExecution &run) {
    Execution execution = run.finish("a second run of the input");
    return execution.finished() ? std::optional(std::move(execution)) : std::nullopt;
  };
  Setup wideSetup{setup.client, widened(setup.experiment), setup.settings, setup.target,
                  setup.lanes};
  wideSetup.settings.backend = {};
  StepExecution repeated(*module, setupForInput(setup), {.quick = true});
  if (setup.experiment.workload.narrowestFloat) {
    StepExecution wide(*module, wideSetup, comparingMode, [](mlir::ModuleOp copy, auto &) {
      eraseSchedules(copy);
      return widenFloats(copy);
    });
    reference.wide = ifFinished(wide);
  }
  reference.repeated = ifFinished(repeated);
}

Verdict Judge::verdictOn(const Execution &execution) {
  Verdict verdict = judge(execution, reference, setup.experiment, tolerance);
  if (verdict.wrong == 0 || consulted)
    return verdict;
  takeSecondOpinions();
  return verdictOn(execution);
}

} // namespace tilescope
