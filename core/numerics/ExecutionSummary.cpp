#include "core/numerics/ExecutionSummary.h"

#include "core/base/Error.h"

#include "llvm/Support/Format.h"

namespace tilescope {

std::string threeDigits(double value) {
  return formatText("{0}", llvm::format(value < 999.5 ? "%.3g" : "%.0f", value));
}

std::string howItRan(const Execution &execution) {
  if (execution.machine.empty())
    return execution.backend.name;
  return formatText(execution.native() ? "{0} on {1}" : "{0} ({1})", execution.backend.name,
                    execution.machine);
}

std::string durationText(double seconds) {
  if (seconds >= 1)
    return threeDigits(seconds) + " s";
  return seconds >= 1e-3 ? threeDigits(seconds * 1e3) + " ms" : threeDigits(seconds * 1e6) + " µs";
}

std::string speedText(double seconds, double gflops, double peakGflops) {
  std::string text = durationText(seconds);
  if (gflops > 0)
    text += formatText(", {0} GFLOP/s", threeDigits(gflops));
  if (gflops > 0 && peakGflops > 0)
    text += formatText(", {0:F0}% of the measured vector peak of {1}", 100 * gflops / peakGflops,
                       threeDigits(peakGflops));
  return text;
}

std::string speedText(const ExecuteRequest::Answer &answer) {
  if (!answer.hasSpeed())
    return answer.whyNoSpeed.empty() ? "" : "no speed: " + answer.whyNoSpeed;
  return speedText(answer.execution.seconds, answer.gflops(), answer.peakGflops);
}

std::string failureText(const StepRef &step, const Execution &execution) {
  return formatText("step {0} {1}: {2}", step.text(),
                    execution.ending == Ending::NotRun ? "cannot run" : "did not finish",
                    execution.problem);
}

std::string visitText(const InspectRequest &request, const InspectRequest::Answer &answer) {
  if (answer.visits == 0)
    return formatText("the run never reaches {0}", request.value);
  if (!answer.contents)
    return formatText("there is no visit {0}: those of {1} are 0 to {2}", request.visit,
                      request.value, answer.visits - 1);
  std::string text = answer.visits == 1
                         ? "its only visit"
                         : formatText("visit {0} of 0 to {1}", request.visit, answer.visits - 1);
  for (auto [index, loop] : llvm::enumerate(answer.loops))
    text += formatText("{0} {1} = {2}", index ? ',' : ':', loop.first, loop.second);
  return text;
}

} // namespace tilescope
