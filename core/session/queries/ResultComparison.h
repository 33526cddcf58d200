// What two steps cost and compute, held to each other.
#pragma once

#include "core/model/Mark.h"
#include "core/model/Trace.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// "120 ops; the pass took 3 ms, and all up to it 20 ms".
std::string describeCost(const Trace &trace, uint32_t step);

/// The answer for a step, from a run that compares and is timed.
struct StepResult {
  const ExecuteRequest::Answer &answer;
  uint32_t step = 0;
  /// By a check.
  bool foundWrong = false;
};

/// Its verdict. The explanation has the speed, or why it has none.
Mark resultMark(const StepResult &result, const Trace &trace);

/// Green only where both finished on the same data, and gave some output, with the same bits.
Mark compareResults(const StepResult &left, const StepResult &right);

/// A ratio only for native runs on the same data whose results are right.
Mark compareTimes(const StepResult &left, const StepResult &right);

} // namespace tilescope
