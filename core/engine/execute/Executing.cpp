#include "core/engine/execute/Executing.h"

#include "core/engine/check/Subject.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/execute/ValueFigures.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/measure/Profiling.h"
#include "core/engine/measure/StepOps.h"
#include "core/engine/targets/TargetHooks.h"

namespace tilescope {
namespace {

/// How much of a check's work goes into the reference of a single run.
constexpr double shareOfCheck = 0.1;

void compareWithInput(const ExecuteRequest &request, mlir::ModuleOp input, mlir::ModuleOp step,
                      const Setup &setup, ExecuteRequest::Answer &answer) {
  Subject subject(setup, request.tolerance);
  Verdict onInput = subject.establish(
      input, {.kept = {setup.experiment.data}, .share = request.settings.data ? 1 : shareOfCheck});
  if (subject.expectations.empty()) {
    answer.reference = Execution{Ending::NotRun, onInput.reason};
    answer.verdict = Verdict{.reason = "the input does not run: " + onInput.reason};
  } else {
    answer.verdict = subject.verdictOnShown(step, answer.execution);
    answer.reference = std::move(subject.expectations.front().plain);
  }
  answer.verdict->step = request.step;
}

/// The peak of the CPU's cores, or 0 where it is not they that did the work.
double peakFor(const Setup &setup, const Execution &execution) {
  return execution.native() && !execution.offloaded ? peakOf(setup) : 0;
}

std::optional<std::string> missingDevice(mlir::ModuleOp module, const ExecutionSettings &settings) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.missingDevice)
      if (std::optional<std::string> missing = target.missingDevice(module, settings))
        return missing;
  return std::nullopt;
}

} // namespace

llvm::Expected<EntryRequest::Answer> describeEntry(Replay &replay, const EntryRequest &request) {
  llvm::Expected<uint32_t> first = firstLoadableStep(replay);
  if (!first)
    return first.takeError();
  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(*first));
  llvm::Expected<Signature> signature =
      readSignature(input, request.entry, replay.program().target);
  if (!signature)
    return signature.takeError();
  return EntryRequest::Answer{entryCandidates(input), *signature};
}

llvm::Expected<ExecuteRequest::Answer> executeStep(Replay &replay, const ExecuteRequest &asked) {
  ExecuteRequest request = asked;
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, request.step);
  if (!module)
    return module.takeError();
  std::string whyEarlier;
  while (request.step.index > 0) {
    std::optional<std::string> missing = missingDevice(**module, request.settings);
    if (!missing)
      break;
    whyEarlier = *missing;
    request.step = StepRef{request.step.index - 1};
    if (llvm::Error error = replay.copyAt(request.step.index).moveInto(*module))
      return error;
  }
  llvm::Expected<Setup> setup =
      makeSetup(replay, request.settings, replay.program().target, request.step.index);
  if (!setup)
    return setup.takeError();
  mlir::OwningOpRef<mlir::ModuleOp> loaded = llvm::cantFail(loadInput(replay, request.settings));
  mlir::ModuleOp input = *loaded;
  if (std::vector<std::string> entries = entryCandidates(input);
      request.settings.entry.empty() && entries.size() > 1)
    setup->experiment.notes.push_back(
        formatText("the entry is @{0}, the first of {1} functions that nothing calls",
                   entries.front(), entries.size()));

  if (request.step != asked.step)
    setup->experiment.notes.push_back(formatText("step {0} {1}, so step {2} is simulated instead",
                                                 asked.step.text(), whyEarlier,
                                                 request.step.text()));

  ExecuteRequest::Answer answer{request.step};
  if (request.settings.data)
    addSideEffects(*setup, input);
  ExecutionMode mode{.bench = request.bench,
                     .cache = true,
                     .poison = request.compare,
                     .repeatable = request.compare || request.settings.data};
  std::string activity = "the run of step " + request.step.text();
  if (request.bench && mayRunPlainly(**module)) {
    auto [execution, profile] = runProfiled(**module, *setup, mode, activity);
    answer.execution = std::move(execution);
    answer.whyNoSpeed = answer.hasSpeed() ? profile.whyNoSpeed : "";
  } else {
    answer.execution = StepExecution(**module, *setup, mode).finish(activity);
  }
  if (mlir::Operation *left = request.bench ? firstStructuredOp(**module) : nullptr;
      left && answer.hasSpeed())
    setup->experiment.notes.push_back(formatText(
        "{0} is not lowered yet, so its part of the time is that of Tilescope's plain loops",
        left->getName().getStringRef()));
  if (request.compare)
    compareWithInput(request, input, **module, *setup, answer);
  if (answer.verdict && answer.verdict->wrong)
    answer.figures = figuresOfOutputs(replay, request.step.index, setup->experiment.signature);
  double peak = request.bench ? peakFor(*setup, answer.execution) : 0;
  answer.experiment = std::move(setup->experiment);
  answer.peakGflops = answer.gflops() > 0 ? peak : 0;
  return answer;
}

} // namespace tilescope
