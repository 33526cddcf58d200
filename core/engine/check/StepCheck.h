#pragma once

#include "core/engine/check/Forked.h"
#include "core/engine/check/Subject.h"

namespace tilescope {

/// The runs of one function of one step on all of its data sets. The reference makes as many as it
/// can afford, and compiled code the rest.
class StepCheck {
public:
  /// Starts at once. Both arguments must outlive it.
  StepCheck(Subject &subject, mlir::ModuleOp step);

  /// What it waits for. Null once `judgement` would not have to.
  StepExecution *running();
  /// Call it once.
  Judgement judgement(llvm::StringRef activity);

  /// What the reference made of a step.
  struct Interpreted {
    bool possible = false;
    /// For each set. One that was left is `NotRun`.
    std::vector<Execution> executions;
    std::vector<OpPlace> neverRan;
    TILESCOPE_FIELDS(possible, executions, neverRan)
  };

private:
  void compileTheRest();

  Subject &subject;
  mlir::ModuleOp step;
  std::optional<Forked<Interpreted>> interpreting;
  Interpreted interpreted;
  std::optional<StepExecution> compiling;
  std::vector<size_t> compiledSets;
};

} // namespace tilescope
