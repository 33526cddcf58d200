// Runs the input in the reference on the data sets of a plan.
#pragma once

#include "core/engine/execute/StepExecution.h"
#include "core/numerics/DataPlan.h"
#include "core/numerics/Judging.h"

namespace tilescope {

/// The most work that the reference does in one run, in units of about a nanosecond.
constexpr int64_t largestRun = 300'000'000;

struct Survey {
  /// The sets on which the input is defined, in the plan's order.
  std::vector<Expectation> expectations;
  /// Why the reference cannot run this input, or empty.
  std::string obstacle;
  /// What the input did on the first set on which it is undefined.
  std::string undefined;
  /// The ops that the reference takes from their stock lowering.
  std::vector<std::string> lowered;
  std::vector<OpPlace> neverRan;
};

/// `kept` are tried first. Past the essential sets of `plan`, which may be null, it goes on while
/// the work on all of them is within `budget`.
Survey survey(mlir::ModuleOp input, const Setup &setup, llvm::ArrayRef<DataSet> kept,
              const DataPlan *plan, int64_t budget);

} // namespace tilescope
