#include "core/session/queries/Race.h"

#include "core/numerics/CheckReport.h"
#include "core/session/queries/Lessons.h"
#include "core/session/queries/RunSettings.h"

namespace tilescope {

Race::Race(const LessonPage &page, const OpenOptions &defaults, std::function<void()> wake)
    : contenders(page.race), options(optionsOf(page, defaults)), session(std::move(wake)) {
  for (const Contender &contender : contenders)
    results.push_back({contender.label});
}

/// Why the time of a run is no speed to compare, or empty.
static std::string flawIn(const ExecuteRequest::Answer &answer, const StepRef &asked) {
  if (!answer.execution.finished())
    return answer.execution.problem;
  if (answer.step != asked || !answer.execution.native())
    return "this machine can only emulate it";
  if (!answer.verdict || answer.verdict->kind != VerdictKind::Same)
    return "it was not seen to give the input's results";
  return answer.whyNoSpeed;
}

bool Race::runLap(Lap &lap) {
  if (!session.run()) {
    options.pipeline = contenders[current].pipeline;
    lap.problem = llvm::toString(session.open(options));
    if (!lap.problem.empty())
      return true;
  }
  session.poll();
  Run &run = *session.run();
  if (!run.feed().done())
    return false;
  StepRef last{run.trace().lastGoodStep()};
  if (run.feed().refusal() || last.index != run.trace().program.passes.size()) {
    lap.problem = run.feed().refusal().value_or("its pipeline does not get to the end");
    return true;
  }
  const auto &reply = run.ask(executeRequest(run, {}, last, {.bench = true, .compare = true}));
  if (!reply.done())
    return false;
  lap.problem = reply.answer() ? flawIn(*reply.answer(), last) : reply.problem();
  if (lap.problem.empty()) {
    lap.seconds = reply.answer()->execution.seconds;
    lap.gflops = reply.answer()->gflops();
  }
  return true;
}

bool Race::advance() {
  for (; current < results.size() && runLap(results[current]); ++current)
    if (session.run())
      session.close(0);
  return current == results.size();
}

void Race::finish() {
  while (!advance()) {
    Run &run = *session.run();
    run.waitUntil([&] { return !run.activity(); });
  }
}

} // namespace tilescope
