#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/Terminal.h"
#include "app/cli/TrafficOutput.h"
#include "core/numerics/Nests.h"
#include "core/numerics/TrafficText.h"
#include "core/session/queries/TrafficQueries.h"
#include "core/text/PipelineText.h"
#include "viz/traffic/NestPicture.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <set>

namespace tilescope {
namespace {

class TrafficCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("--cache", cacheTexts,
                 "A level of cache as BYTES,WAYS,LINE; give it once for each, the nearest first. "
                 "By default those of this machine");
    flags.option("--beside", besideNames,
                 "Other steps to show side by side: all, or a list such as 0,1.2,cse");
    flags.option("--level", level, "The level of cache that is drawn and compared; by default 1");
    flags.option("--turn", turn, "Draw the loop nest in this turn of its loop, from 0");
    flags.option("--nest", nestNumber, "Which nest to draw; by default 1, the busiest");
    flags.option("--depth", depth, "Which of its loops makes the turns, from 1 for the outermost");
    running.declare(flags);
    picture.declare(flags, ".svg, .png or .pdf");
  }

  llvm::Error checkFlags() {
    if (llvm::Error error = readCaches(cacheTexts).moveInto(caches))
      return error;
    if (level < 1 || level > caches.size())
      return makeError("--level is from 1 to {0}, not {1}", caches.size(), level);
    if (drawsNest() && picture.output.empty())
      return makeError("--turn, --nest and --depth choose a picture; name its file with -o");
    return llvm::Error::success();
  }

  bool drawsNest() const { return turn || nestNumber || depth; }

  /// With `chosen`, in order.
  llvm::Expected<std::set<StepRef>> stepsToShow(const Run &run, const StepRef &chosen) const {
    std::set<StepRef> steps{chosen};
    if (besideNames == "all")
      llvm::set_union(steps, stepsWorthMeasuring(run.trace()));
    else if (!besideNames.empty())
      for (llvm::StringRef name : llvm::split(besideNames, ',')) {
        llvm::Expected<StepRef> step = resolveStep(name, run.trace().program.passes);
        if (!step)
          return step.takeError();
        steps.insert(*step);
      }
    return steps;
  }

  /// Another step that cannot run is only noted.
  llvm::Expected<viz::TrafficChart> measure(Run &run, const StepRef &chosen) const {
    llvm::Expected<std::set<StepRef>> steps = stepsToShow(run, chosen);
    if (!steps)
      return steps.takeError();
    viz::TrafficChart chart{.level = level - 1};
    llvm::StringSet<> noted;
    for (const StepRef &step : *steps) {
      auto traffic = run.answerTo(trafficRequest(run, running.settings, step, caches));
      if (!traffic && step == chosen)
        return traffic.takeError();
      if (!traffic) {
        printNote(llvm::toString(traffic.takeError()));
        continue;
      }
      for (const std::string &caveat : caveatsOf(*traffic, step))
        if (noted.insert(caveat).second)
          printNote(steps->size() > 1 ? formatText("at step {0}, {1}", step.text(), caveat)
                                      : caveat);
      chart.chosen = step == chosen ? chart.steps.size() : chart.chosen;
      chart.steps.push_back({stepTitle(run.trace(), traffic->step), std::move(*traffic)});
    }
    return chart;
  }

  void print(const viz::TrafficChart &chart) const {
    const auto &[title, chosen] = chart.steps[chart.chosen];
    if (input.json) {
      llvm::json::Object object = trafficJson(chosen);
      llvm::json::Array steps;
      for (const viz::TrafficChart::Step &step : chart.steps)
        steps.push_back(trafficJson(step.traffic));
      if (!besideNames.empty())
        object["steps"] = std::move(steps);
      return printJson(std::move(object));
    }
    if (chart.steps.size() > 1) {
      printSideBySide(chart);
      llvm::outs() << '\n';
    }
    llvm::outs() << tinted(Tint::Bold, "Step " + title) << '\n';
    printTraffic(chosen);
  }

  llvm::Expected<NestShot> chooseShot(const StepTraffic &traffic) const {
    std::vector<Nest> nests = nestsOf(traffic);
    if (nests.empty())
      return makeError("step {0} has no loop that accesses memory", traffic.step.text());
    uint32_t number = nestNumber.value_or(1);
    if (number < 1 || number > nests.size())
      return makeError("--nest is from 1 to {0}, not {1}", nests.size(), number);
    const Nest &nest = nests[number - 1];
    if (depth && (*depth < 1 || *depth > nest.size()))
      return makeError("--depth is from 1 to {0}, not {1}", nest.size(), *depth);
    NestShot shot = shotOf(traffic, nest, level - 1, depth ? std::optional(*depth - 1) : depth);
    if (int64_t turns = traffic.loops[shot.loop()].turns; turn.value_or(0) >= turns)
      return makeError("--turn is from 0 to {0}, not {1}", turns - 1, turn.value_or(0));
    return shot;
  }

  llvm::Expected<std::unique_ptr<viz::Picture>> drawTurn(Run &run,
                                                         const viz::TrafficChart &chart) const {
    const StepTraffic &traffic = chart.steps[chart.chosen].traffic;
    llvm::Expected<NestShot> shot = chooseShot(traffic);
    if (!shot)
      return shot.takeError();
    auto frames = run.answerTo(FilmRequest{
        trafficRequest(run, running.settings, traffic.step, caches), *shot, turn.value_or(0)});
    if (!frames)
      return frames.takeError();
    if (frames->empty())
      return makeError("the step does not make the same turns each time that it runs");
    auto totalOf = [&](const viz::TrafficChart::Step &step) {
      return viz::NestMoment::Total{step.title, step.traffic.levels[chart.level].misses};
    };
    return viz::nestPicture(std::make_shared<viz::NestMoment>(viz::NestMoment{
        traffic.loops, *shot, frames->front(), totalOf(chart.steps[chart.chosen]),
        chart.chosen > 0 ? std::optional(totalOf(chart.steps.front())) : std::nullopt}));
  }

  llvm::Error draw(Run &run, const viz::TrafficChart &chart) const {
    auto drawn = drawsNest() ? drawTurn(run, chart) : viz::trafficPicture(chart);
    if (!drawn)
      return drawn.takeError();
    llvm::Expected<viz::View> view = picture.viewOf(**drawn);
    return view ? picture.write(**drawn, *view, filesReadBy(run, running.settings.execution))
                : view.takeError();
  }

  llvm::Expected<ExitStatus> execute() override {
    if (llvm::Error error = checkFlags())
      return error;
    llvm::Expected<RunAtStep> opened =
        openAtStep(input, stepName, besideNames == "all" ? "last" : "0");
    if (!opened)
      return opened.takeError();
    if (llvm::Error error = running.settle(input))
      return error;
    llvm::Expected<viz::TrafficChart> chart = measure(opened->run, opened->step);
    if (!chart)
      return chart.takeError();
    if (!picture.output.empty())
      if (llvm::Error error = draw(opened->run, *chart))
        return error;
    if (picture.output != "-")
      print(*chart);
    return ExitStatus::Clean;
  }

  InputFlags input;
  ExecutionFlags running;
  PictureFlags picture;
  std::string stepName = "last", besideNames;
  std::vector<std::string> cacheTexts;
  std::vector<CacheLevel> caches;
  uint32_t level = 1;
  std::optional<uint32_t> turn, nestNumber, depth;
};

CommandRegistration<TrafficCommand>
    registration("traffic", "Take a step's accesses through caches, and count the misses");

} // namespace
} // namespace tilescope
