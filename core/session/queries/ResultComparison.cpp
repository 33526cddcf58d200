#include "core/session/queries/ResultComparison.h"

#include "core/base/Error.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/session/queries/Verdicts.h"

#include <cmath>

namespace tilescope {

using Answer = ExecuteRequest::Answer;

static bool hasSpeed(const StepResult &result) {
  const Answer &answer = result.answer;
  return !result.foundWrong && answer.hasSpeed() && answer.execution.seconds > 0 &&
         !(answer.verdict && answer.verdict->differs());
}

/// Why the two cannot be held to each other, or empty.
static llvm::StringRef obstacle(const StepResult &leftSide, const StepResult &rightSide) {
  const Answer &left = leftSide.answer, &right = rightSide.answer;
  if (left.step != StepRef{leftSide.step} || right.step != StepRef{rightSide.step})
    return "an earlier step ran in place of one";
  if (!left.execution.finished() || !right.execution.finished())
    return "one side did not finish";
  if (left.experiment.signature.entry != right.experiment.signature.entry)
    return "they ran different functions";
  return left.experiment.data.inputs == right.experiment.data.inputs ? ""
                                                                     : "they ran on different data";
}

std::string describeCost(const Trace &trace, uint32_t step) {
  const Step &own = trace.steps[step];
  if (own.status != StepStatus::Ok)
    return formatText("Its status is '{0}'", statusName(own.status));
  double total = 0;
  for (const Step &each : llvm::ArrayRef(trace.steps).slice(1, step))
    total += each.seconds;
  std::string ops = formatText("{0} op{1}", own.ops, own.ops == 1 ? "" : "s");
  if (total == 0)
    return ops;
  return formatText("{0}; the pass took {1}, and all up to it {2}", ops, durationText(own.seconds),
                    durationText(total));
}

Mark resultMark(const StepResult &result, const Trace &trace) {
  const auto &[answer, step, foundWrong] = result;
  if (!answer.execution.finished())
    return {"no result", Tone::Warning, failureText({step}, answer.execution)};
  Mark mark = executionMark(answer, trace, {step}, foundWrong);
  if (answer.verdict && answer.verdict->differs())
    mark.explanation = answer.verdict->reason;
  else if (foundWrong)
    mark.explanation = foundWrongText;
  else if (hasSpeed(result) || !answer.whyNoSpeed.empty())
    mark.explanation = speedText(answer);
  else
    mark.explanation = howItRan(answer.execution) + ", so it has no speed";
  return mark;
}

Mark compareResults(const StepResult &leftSide, const StepResult &rightSide) {
  if (llvm::StringRef why = obstacle(leftSide, rightSide); !why.empty())
    return {"results not compared: " + why.str(), Tone::Warning};
  const Answer &left = leftSide.answer, &right = rightSide.answer;
  auto sameType = [](const NamedTensor &a, const NamedTensor &b) {
    return a.tensor.type == b.tensor.type && a.tensor.shape == b.tensor.shape;
  };
  if (!std::ranges::equal(left.execution.outputs, right.execution.outputs, sameType))
    return {"the results have different types", Tone::Warning};
  int64_t total = 0, different = 0;
  double largest = 0;
  for (auto [a, b] : llvm::zip(left.execution.outputs, right.execution.outputs))
    for (int64_t at = 0; at < a.tensor.size(); ++at, ++total)
      if (a.tensor.bitsAt(at) != b.tensor.bitsAt(at)) {
        ++different;
        double distance = std::abs(a.tensor.at(at) - b.tensor.at(at));
        largest = std::max(largest, std::isnan(distance) ? INFINITY : distance);
      }
  if (different)
    return {formatText("{0} of {1} elements differ, by up to {2}", different, total,
                       llvm::format("%.3g", largest)),
            Tone::Warning};
  if (left.execution.printed != right.execution.printed)
    return {"they print different text", Tone::Warning};
  if (total == 0 && left.execution.printed.empty())
    return {"results not compared: there are none", Tone::Warning};
  return {"the same results on this data, bit for bit", Tone::Good};
}

Mark compareTimes(const StepResult &left, const StepResult &right) {
  if (!obstacle(left, right).empty() || !hasSpeed(left) || !hasSpeed(right))
    return {"times not compared"};
  double ratio = left.answer.execution.seconds / right.answer.execution.seconds;
  constexpr double noise = 1.05;
  if (ratio < noise && ratio > 1 / noise)
    return {"the same time, within 5%"};
  return {formatText("the {0} is {1:F1} times as fast", ratio > 1 ? "right" : "left",
                     std::max(ratio, 1 / ratio)),
          Tone::Accent};
}

} // namespace tilescope
