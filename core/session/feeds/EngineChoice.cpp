#include "core/session/feeds/EngineChoice.h"

#include "core/base/Error.h"
#include "core/protocol/requests/LoadRequest.h"
#include "core/session/Engines.h"
#include "core/session/Workers.h"

#include "llvm/ADT/bit.h"

#include <poll.h>

namespace tilescope {

EngineSearch::EngineSearch(std::optional<uint32_t> wanted)
    : engines(wanted ? std::vector{*wanted} : installedEngines()), engine(engines.front()),
      settled(engines.size() == 1) {}

bool EngineSearch::moveOn(uint64_t reach) {
  if (settled)
    return false;
  reaches.push_back(reach);
  settled = reaches.size() == engines.size();
  engine = engines[settled ? llvm::max_element(reaches) - reaches.begin() : reaches.size()];
  return true;
}

std::string EngineSearch::note() const {
  if (engine == engines.front())
    return "";
  uint64_t reach = reaches.front();
  std::string fault = reach >= loadedInput ? "cannot use its pipeline"
                      : reach == 0         ? "cannot load it"
                                           : formatText("rejects line {0}", reach);
  return formatText("opened on MLIR {0}, since MLIR {1} {2}", engine, engines.front(), fault);
}

/// Steps from all over the trace, as many as load in a moment.
static std::vector<uint32_t> sampleOfSteps(const Trace &trace) {
  constexpr size_t sampleBytes = 8 << 20, mostSteps = 200;
  std::vector<uint32_t> distinct;
  for (auto [index, step] : llvm::enumerate(trace.steps))
    if (step.ir && !step.broke() && (index == 0 || step.ir != trace.steps[index - 1].ir))
      distinct.push_back(index);

  std::vector<uint32_t> sample;
  size_t bytes = 0;
  // The middle step, then the middles of the halves, and so on.
  for (size_t stride = llvm::bit_floor(distinct.size()); stride > 0; stride /= 2)
    for (size_t at = stride - 1; at < distinct.size(); at += 2 * stride) {
      if (bytes >= sampleBytes || sample.size() == mostSteps)
        return sample;
      sample.push_back(distinct[at]);
      trace.steps[distinct[at]].ir->readOnce([&](llvm::StringRef text) { bytes += text.size(); });
    }
  return sample;
}

/// Those of `steps` that the engine does not load. One that dies or is stopped has loaded none.
static std::vector<uint32_t> rejectedBy(uint32_t engine, const Trace &trace,
                                        std::vector<uint32_t> steps, const OpenOptions &options,
                                        int cancel) {
  Task::Order order{.program = std::make_shared<std::string>(encode(trace.program)),
                    .name = LoadRequest::name,
                    .request = encode(LoadRequest{steps}),
                    .timeoutSeconds = options.timeoutSeconds,
                    .mlir = engine};
  for (const Step &step : trace.steps)
    order.snapshots.push_back(step.ir);
  Workers workers;
  Task task(workers, std::move(order));
  Progress progress;
  pollfd cancelled{cancel, POLLIN};
  while (!progress.done() && poll(&cancelled, 1, 0) <= 0) {
    workers.waitForNews();
    task.collect<LoadRequest::Answer>(progress,
                                      [&](auto rejected) { steps = std::move(rejected); });
  }
  return steps;
}

static void chooseForLog(Trace &trace, llvm::ArrayRef<uint32_t> engines, const OpenOptions &options,
                         int cancel) {
  std::vector<uint32_t> sample = sampleOfSteps(trace);
  std::vector<uint32_t> byFirst = rejectedBy(engines.front(), trace, sample, options, cancel);
  size_t fewest = byFirst.size();
  for (uint32_t engine : engines.drop_front()) {
    size_t rejected = fewest ? rejectedBy(engine, trace, sample, options, cancel).size() : 0;
    if (rejected < fewest) {
      fewest = rejected;
      trace.mlir = engine;
    }
  }
  if (trace.mlir != engines.front())
    trace.choice.notes.push_back(formatText("opened on MLIR {0}, since MLIR {1} rejects step {2}",
                                            trace.mlir, engines.front(),
                                            *llvm::min_element(byFirst)));
}

void chooseEngine(Trace &trace, const OpenOptions &options, int cancel) {
  std::vector<uint32_t> engines = installedEngines();
  uint32_t maker = trace.mlir;
  bool hasMaker = llvm::is_contained(engines, maker);
  trace.mlir = options.mlir.value_or(hasMaker ? maker : engines.front());
  if (maker && maker != trace.mlir) {
    trace.program.capabilities.clear();
    trace.program.dialects.allowUnregistered = true;
    std::string advice = llvm::toString(checkInstalled(maker));
    trace.choice.notes.push_back(formatText("saved on MLIR {0}, and opened on MLIR {1}{2}", maker,
                                            trace.mlir, advice.empty() ? "" : ": " + advice));
  }
  if (!options.mlir && !hasMaker && engines.size() > 1 && !trace.program.has(Capability::Passes))
    chooseForLog(trace, engines, options, cancel);
}

} // namespace tilescope
