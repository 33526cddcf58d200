#include "app/gui/traffic/Survey.h"

#include "app/gui/results/ExecutionState.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/TrafficQueries.h"

namespace tilescope::gui {

void Survey::follow(App &app, const std::vector<CacheLevel> &caches) {
  pattern = trafficRequest(*app.run(), app.state<ExecutionState>().settings(app), {}, caches);
  std::string next = encode(std::pair(app.run()->id(), pattern));
  if (std::exchange(key, next) == next)
    return;
  results.clear();
  failures.clear();
  stopped = false;
  ++restarts;
}

TrafficRequest Survey::requestFor(const StepRef &step) const {
  TrafficRequest request = pattern;
  request.step = step;
  return request;
}

const StepTraffic *Survey::ask(Run &run, const StepRef &step) {
  if (auto found = results.find(step); found != results.end())
    return &found->second;
  const Reply<StepTraffic> &reply = run.ask(requestFor(step));
  if (reply.answer()) {
    failures.erase(step);
    return &(results[step] = *reply.answer());
  }
  if (reply.done() && failures.insert(step).second)
    stopped |= std::holds_alternative<Cancelled>(*reply.outcome);
  return nullptr;
}

const StepTraffic *Survey::require(Run &run, const StepRef &step) {
  const StepTraffic *traffic = ask(run, step);
  if (!traffic)
    answerOrProgress(run, requestFor(step));
  return traffic;
}

std::optional<StepRef> Survey::advance(Run &run) {
  for (const StepRef &step : stepsWorthMeasuring(run.trace()))
    if (!stopped && !failures.contains(step) && !ask(run, step) && !failures.contains(step))
      return step;
  return std::nullopt;
}

} // namespace tilescope::gui
