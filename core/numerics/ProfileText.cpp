#include "core/numerics/ProfileText.h"

#include "core/base/Error.h"
#include "core/numerics/ExecutionSummary.h"

namespace tilescope {

std::string speedText(const ProfileRequest::Answer &answer) {
  const Profile &profile = answer.profile;
  return profile.seconds ? speedText(*profile.seconds, answer.gflops(), answer.peakGflops)
                         : "no speed: " + profile.whyNoSpeed;
}

std::string plainLoopsText(const Profile &profile) {
  constexpr double leastShare = 0.1;
  if (!profile.seconds || profile.plainLoops < leastShare)
    return "";
  return formatText("{0}{1} of it is in linalg ops that are left to Tilescope's plain loops.",
                    profile.isBaseline() ? "This is a baseline, not a schedule's speed: " : "",
                    percentText(profile.plainLoops));
}

std::string linesText(const OpPlace &place) {
  std::string printed = place.printedLine ? formatText("printed line {0}", place.printedLine) : "";
  if (!place.line)
    return printed;
  return formatText("line {0}{1}{2}", place.line, printed.empty() ? "" : ", ", printed);
}

std::array<LoopCount, 6> countsOf(const LoopFacts &loop) {
  auto named = [](uint32_t count, const char *one, const char *several) {
    return LoopCount{count, count == 1 ? one : several};
  };
  return {named(loop.instructions, "instruction", "instructions"),
          named(loop.multiplies, "multiply", "multiplies"),
          named(loop.loads, "load", "loads"),
          named(loop.stores, "store", "stores"),
          named(loop.spills, "spill", "spills"),
          named(loop.shuffles, "shuffle", "shuffles")};
}

std::vector<std::string> remarksOn(const LoopFacts &loop, llvm::StringRef machine) {
  std::vector<std::string> remarks;
  if (!loop.multiply.empty())
    remarks.push_back(formatText("It multiplies with {0}.", loop.multiply));
  if (loop.accumulators && loop.registers)
    remarks.push_back(formatText("It carries {0}, and there are {1} registers.",
                                 countOf(loop.accumulators, "accumulator"), loop.registers));
  if (loop.cycles)
    remarks.push_back(formatText("LLVM's model of {0} gives it {1:F1} cycles, bound by {2}.",
                                 machine, *loop.cycles, loop.bottleneck));
  return remarks;
}

std::optional<Gain> gainAt(llvm::ArrayRef<Rung> rungs, size_t index) {
  constexpr double noise = 1.2;
  size_t since = index;
  while (since > 0 && !rungs[since - 1].seconds)
    --since;
  if (since == 0 || !rungs[index].seconds)
    return std::nullopt;
  double factor = *rungs[since - 1].seconds / *rungs[index].seconds;
  return factor > noise || factor < 1 / noise ? std::optional(Gain{factor, since}) : std::nullopt;
}

std::string gainText(llvm::ArrayRef<Rung> rungs, size_t index) {
  std::optional<Gain> gain = gainAt(rungs, index);
  if (!gain)
    return "";
  double times = std::max(gain->factor, 1 / gain->factor);
  std::string text = formatText(times < 10 ? "{0:F1}x {1}" : "{0:F0}x {1}", times,
                                gain->factor > 1 ? "faster" : "slower");
  if (gain->since < index)
    text += formatText(" since step {0}", rungs[gain->since - 1].step.text());
  return text;
}

std::string reasonText(const Rung &rung) {
  if (!rung.baseline)
    return rung.reason;
  return rung.reason.empty() ? "plain loops" : "plain loops: " + rung.reason;
}

Ladder::Ladder(llvm::ArrayRef<LadderRequest::Answer> answers) {
  for (const LadderRequest::Answer &answer : answers)
    if (const auto *rung = std::get_if<Rung>(&answer))
      rungs.push_back(*rung);
    else
      roofs = std::get<Roofs>(answer);
}

} // namespace tilescope
