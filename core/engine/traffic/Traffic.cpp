#include "core/engine/traffic/Traffic.h"

#include "core/base/Wire.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/traffic/Hooks.h"
#include "core/engine/traffic/Instrument.h"
#include "core/engine/traffic/WatchedStep.h"

#include <cstdlib>

namespace tilescope {

/// Calls them as the user's file does.
static void nameArguments(StepTraffic &traffic, mlir::ModuleOp input, const SourceNames &names,
                          const Signature &signature) {
  mlir::FunctionOpInterface entry = findFunction(input, signature.entry);
  if (!entry || entry.isExternal() || entry.getNumArguments() != signature.arguments.size())
    return;
  PrintedModule printed(input, names);
  llvm::StringMap<std::string> written;
  for (auto [parameter, argument] : llvm::zip(signature.arguments, entry.getArguments()))
    written[parameter.name] = printed.nameOf(argument);
  for (BufferTraffic &buffer : traffic.buffers)
    for (std::string *name : {&buffer.name, &buffer.madeFrom})
      if (written.contains(*name))
        *name = written[*name];
}

/// Runs the step under a `Recorder`, and returns what that reports.
template <class Answer>
static llvm::Expected<Answer> record(Replay &replay, const TrafficRequest &request,
                                     const FilmRequest *film) {
  llvm::Expected<WatchedStep> watched = WatchedStep::open(replay, request.step, request.settings);
  if (!watched)
    return watched.takeError();
  const Signature &signature = watched->setup.experiment.signature;
  const SourceNames &names = replay.sourceNames();
  std::optional<traffic::Recorder> recorder;
  auto prepare = [&](mlir::ModuleOp module, std::vector<RuntimeSymbol> &symbols) -> llvm::Error {
    llvm::Expected<traffic::Plan> plan = traffic::instrument(
        module, names, signature, film ? std::optional(film->shot.loop()) : std::nullopt);
    if (!plan)
      return plan.takeError();
    // Only one thread has a program order.
    setenv("OMP_THREAD_LIMIT", "1", 1);
    symbols = hooksInto(recorder.emplace(std::move(*plan), request.caches,
                                         traffic::findOperands(*watched->input, signature), film));
    return llvm::Error::success();
  };
  llvm::Expected<WatchedStep::Report> report = watched->run(prepare, /*keepCode=*/film != nullptr);
  if (!report)
    return report.takeError();
  auto answer = decode<Answer>(report->bytes);
  if constexpr (std::is_same_v<Answer, StepTraffic>) {
    answer.step = watched->step;
    nameArguments(answer, *watched->input, names, signature);
  }
  return answer;
}

llvm::Expected<StepTraffic> measureTraffic(Replay &replay, const TrafficRequest &request) {
  return record<StepTraffic>(replay, request, nullptr);
}

llvm::Expected<FilmRequest::Answer> filmLoop(Replay &replay, const FilmRequest &request) {
  return record<FilmRequest::Answer>(replay, request.run, &request);
}

} // namespace tilescope
