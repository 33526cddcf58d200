#include "core/session/queries/TrafficQueries.h"

#include "core/numerics/TrafficText.h"

#include "llvm/Support/MathExtras.h"

namespace tilescope {

constexpr int64_t framesPerReel = 128;

TrafficRequest trafficRequest(const Run &run, const RunSettings &settings, StepRef step,
                              std::vector<CacheLevel> caches) {
  ExecuteRequest execution = executeRequest(run, settings, step, {});
  return {std::move(step), execution.settings, std::move(caches)};
}

std::vector<StepRef> stepsWorthMeasuring(const Trace &trace) {
  std::vector<StepRef> steps;
  for (auto [index, step] : llvm::enumerate(trace.steps))
    if (step.ir && step.status == StepStatus::Ok && (step.changed || steps.empty()))
      steps.push_back({uint32_t(index)});
  return steps;
}

std::vector<StepRef> stepsWorthCharting(const std::map<StepRef, StepTraffic> &measured,
                                        const StepRef &selected, size_t level) {
  std::vector<StepRef> steps;
  const StepTraffic *last = nullptr;
  for (const auto &[step, traffic] : measured) {
    bool isMarked = !last || differMarkedly(traffic, *last, level);
    last = isMarked ? &traffic : last;
    if (isMarked || step == selected)
      steps.push_back(step);
  }
  return steps;
}

std::string stepTitle(const Trace &trace, const StepRef &step) {
  const std::vector<PassSpec> &passes = trace.program.passes;
  bool isPass = step.index > 0 && step.index <= passes.size();
  return step.text() + " " + (isPass ? passes[step.index - 1].name : "input");
}

Reels::Reels(TrafficRequest run, NestShot shot, int64_t turns)
    : traffic(std::move(run)), shot(std::move(shot)), turns(turns) {}

int64_t Reels::skimStride() const {
  int64_t stride = llvm::divideCeilSigned(turns, framesPerReel);
  // An even stride would keep meeting the inner indices at the same place.
  return stride | 1;
}

FilmRequest Reels::reelOf(int64_t turn, bool skimming) const {
  int64_t first = skimming ? 0 : turn / framesPerReel * framesPerReel;
  int64_t stride = skimming ? skimStride() : 1;
  return {traffic, shot, first, stride,
          std::min(framesPerReel, llvm::divideCeilSigned(turns - first, stride))};
}

Reels::Found Reels::find(Run &run, int64_t turn, bool skimming) const {
  const auto &reply = run.ask(reelOf(turn, skimming));
  if (const std::vector<NestFrame> *frames = reply.answer())
    if (auto found = std::ranges::find(*frames, turn, &NestFrame::turn); found != frames->end())
      return {&*found, &reply};
  return {nullptr, &reply};
}

void Reels::lookAhead(Run &run, int64_t turn) const {
  run.ask(reelOf(turn, false));
  run.ask(reelOf(std::min(turn + framesPerReel / 2, turns - 1), false));
  run.ask(reelOf(0, true));
}

void Reels::forget(Run &run, int64_t turn, bool skimming) const {
  run.forget(reelOf(turn, skimming));
}

} // namespace tilescope
