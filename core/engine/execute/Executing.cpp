#include "core/engine/execute/Executing.h"

#include "core/engine/PassGuard.h"
#include "core/engine/Pipelines.h"
#include "core/engine/check/Judge.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/execute/ValueFigures.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/numerics/PeakSpeed.h"

#include <thread>

namespace tilescope {
namespace {

void compareWithInput(const ExecuteRequest &request, mlir::ModuleOp input, const Setup &setup,
                      ExecuteRequest::Answer &answer) {
  Setup plain = setupForInput(setup);
  bool isInput = request.step == StepRef{} && plain.settings.backend == setup.settings.backend;
  answer.reference =
      isInput ? answer.execution
              : StepExecution(input, plain, comparingMode).finish("the run of the input");
  if (answer.reference->finished())
    answer.verdict =
        Judge(input, *answer.reference, setup, request.tolerance).verdictOn(answer.execution);
  else
    answer.verdict = Verdict{.reason = "the input does not run: " + answer.reference->problem};
  answer.verdict->step = request.step;
}

/// The IR from which `makeSetup` has read the entry.
mlir::ModuleOp loadedInput(Replay &replay) {
  return llvm::cantFail(replay.viewAt(llvm::cantFail(firstLoadableStep(replay))));
}

/// The peak of the CPU's cores, or 0 where it is not they that did the work.
double peakFor(const Setup &setup, const Execution &execution) {
  if (!execution.native() || execution.offloaded)
    return 0;
  std::optional<ElementType> type = setup.experiment.workload.operandType;
  return type ? peakGflops(*type) *
                    std::min(setup.target.threads, std::thread::hardware_concurrency())
              : 0;
}

std::optional<std::string> missingDevice(mlir::ModuleOp module, const ExecutionSettings &settings) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.missingDevice)
      if (std::optional<std::string> missing = target.missingDevice(module, settings))
        return missing;
  return std::nullopt;
}

/// The input as `pipeline` leaves it, timed.
Execution runCandidate(mlir::ModuleOp input, const SweepRequest::Candidate &candidate,
                       const Setup &setup) {
  auto lower = [&](mlir::ModuleOp module, auto &) -> llvm::Error {
    llvm::Expected<std::vector<PassSpec>> passes = expandPipeline(candidate.pipeline, setup.target);
    if (!passes)
      return passes.takeError();
    // The preset's options may come from the file, and they become part of a pipeline's text.
    PassGuard guard(*module.getContext(), Trust::Nobody, {});
    return runPasses(module, llvm::map_to_vector(*passes, std::mem_fn(&PassSpec::text)));
  };
  return StepExecution(input, setup, {.bench = true, .cache = true, .poison = true}, lower)
      .finish("timing " + candidate.label);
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
  mlir::ModuleOp input = loadedInput(replay);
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
  ExecutionMode mode{.bench = request.bench, .cache = true, .poison = request.compare};
  answer.execution =
      StepExecution(**module, *setup, mode).finish("the run of step " + request.step.text());
  if (request.compare)
    compareWithInput(request, input, *setup, answer);
  if (answer.verdict && answer.verdict->wrong)
    answer.figures = figuresOfOutputs(replay, request.step.index, setup->experiment.signature);
  double peak = request.bench ? peakFor(*setup, answer.execution) : 0;
  answer.experiment = std::move(setup->experiment);
  answer.peakGflops = answer.gflops() > 0 ? peak : 0;
  return answer;
}

llvm::Error sweepCandidates(Replay &replay, const SweepRequest &request,
                            Progress<SweepRequest> progress) {
  llvm::Expected<Setup> setup = makeSetup(replay, request.settings, replay.program().target, 0);
  if (!setup)
    return setup.takeError();
  mlir::ModuleOp input = loadedInput(replay);
  Execution reference = StepExecution(input, *setup, comparingMode).finish("the run of the input");
  if (!reference.finished())
    return makeFinding("the input does not run, so there are no results to hold to: {0}",
                       reference.problem);
  Judge judge(input, std::move(reference), *setup, request.tolerance);
  for (const SweepRequest::Candidate &candidate : request.candidates) {
    Execution execution = runCandidate(input, candidate, *setup);
    SweepRequest::Answer answer{.candidate = candidate, .peakGflops = peakFor(*setup, execution)};
    // Results that differ only as far as rounding explains are no reason to withhold a time.
    Verdict verdict = judge.verdictOn(execution);
    if (verdict.kind == VerdictKind::Wrong ||
        (verdict.kind == VerdictKind::NotRun && !verdict.wrong))
      answer.problem = (verdict.kind == VerdictKind::Wrong ? "wrong: " : "") + verdict.reason;
    else if (!execution.native() && &candidate == &request.candidates.front())
      return makeError("this pipeline does not run natively here, so it has no speed to sweep");
    else if (!execution.native())
      answer.problem = "it does not run natively, so it has no speed";
    else
      std::tie(answer.seconds, answer.gflops) = std::pair(
          execution.seconds, setup->experiment.workload.operations / execution.seconds / 1e9);
    progress(answer);
  }
  return llvm::Error::success();
}

} // namespace tilescope
