#pragma once

#include "core/engine/execute/StepExecution.h"
#include "core/numerics/Compare.h"

namespace tilescope {

/// How steps run to be compared.
constexpr ExecutionMode comparingMode{.poison = true, .quick = true};

/// Gives verdicts against the run of one step, and takes second opinions of that when needed.
class Judge {
public:
  /// `plain` is how `module` ran, and must have finished. `setup` must outlive the judge.
  Judge(mlir::ModuleOp module, Execution plain, const Setup &setup, ToleranceChoice tolerance);

  Verdict verdictOn(const Execution &execution);
  const Execution &expected() const { return reference.plain; }

private:
  void takeSecondOpinions();

  mlir::OwningOpRef<mlir::ModuleOp> module;
  const Setup &setup;
  ToleranceChoice tolerance;
  Reference reference;
  bool consulted = false;
};

} // namespace tilescope
