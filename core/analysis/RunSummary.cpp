#include "core/analysis/RunSummary.h"

#include "core/model/Error.h"

#include "llvm/Support/Format.h"

namespace tilescope {

static std::string threeDigits(double value) {
  return formatText("{0}", llvm::format(value < 999.5 ? "%.3g" : "%.0f", value));
}

std::string howItRan(const Execution &execution) {
  if (execution.machine.empty())
    return execution.backend;
  return formatText(execution.native() ? "{0} on {1}" : "{0} ({1})", execution.backend,
                    execution.machine);
}

std::string durationText(double seconds) {
  if (seconds >= 1)
    return threeDigits(seconds) + " s";
  return seconds >= 1e-3 ? threeDigits(seconds * 1e3) + " ms" : threeDigits(seconds * 1e6) + " µs";
}

std::string speedText(const RunRequest::Answer &answer) {
  if (!answer.execution.finished() || !answer.execution.native())
    return "";
  std::string text = durationText(answer.execution.seconds);
  if (answer.gflops() > 0)
    text += formatText(", {0} GFLOP/s", threeDigits(answer.gflops()));
  if (answer.peakGflops > 0)
    text += formatText(", {0:F0}% of the measured vector peak of {1}",
                       100 * answer.gflops() / answer.peakGflops, threeDigits(answer.peakGflops));
  return text;
}

} // namespace tilescope
