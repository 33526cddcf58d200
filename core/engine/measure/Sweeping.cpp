#include "core/engine/measure/Sweeping.h"

#include "core/engine/CapturedOutput.h"
#include "core/engine/PassGuard.h"
#include "core/engine/Pipelines.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/check/Checking.h"
#include "core/engine/check/Forked.h"
#include "core/engine/check/Subject.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/measure/Profiling.h"
#include "core/numerics/CheckReport.h"
#include "core/numerics/Sweep.h"

#include "llvm/Support/xxhash.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"

#include <cmath>
#include <unistd.h>

namespace tilescope {
namespace {

/// How much of a check's work goes into the results that the candidates are held to.
constexpr double shareOfCheck = 0.1;

/// In place of those that the worker may have loaded.
llvm::Error loadLibraries(mlir::MLIRContext &context, llvm::ArrayRef<Source> libraries,
                          const SweepRequest::Candidate &candidate) {
  auto *dialect = context.getOrLoadDialect<mlir::transform::TransformDialect>();
  dialect->getLibraryModule().getBody()->clear();
  for (const Source &library : libraries) {
    llvm::Expected<LoadedModule> loaded = loadModule(context, withNumbersOf(candidate, library));
    if (!loaded)
      return loaded.takeError();
    if (mlir::failed(dialect->loadIntoLibraryModule(std::move(loaded->module))))
      return makeError("{0} clashes with another transform library", library.name);
  }
  return llvm::Error::success();
}

/// Without those that load `libraries`, for which `loadLibraries` stands in.
llvm::Expected<std::vector<PassSpec>> passesOf(const SweepRequest::Candidate &candidate,
                                               const Target &target,
                                               llvm::ArrayRef<Source> libraries) {
  llvm::Expected<std::vector<PassSpec>> passes = expandPipeline(candidate.pipeline, target);
  if (passes && !libraries.empty())
    std::erase_if(*passes, std::mem_fn(&PassSpec::loadsScripts));
  return passes;
}

Source inputOf(const SweepRequest::Candidate &candidate, const SweepRequest &request,
               const Program &program) {
  return request.input.bytes.empty() ? program.source : withNumbersOf(candidate, request.input);
}

/// Options may come from the file, and they become part of a pipeline's text.
Trust trustInCandidates(const Program &program) {
  return program.trust == Trust::File ? Trust::File : Trust::Nobody;
}

/// Makes of `module`, which holds step 0, what `candidate` does. It changes the context for good.
llvm::Error applyCandidate(mlir::ModuleOp module, const Program &program,
                           const SweepRequest &request, const SweepRequest::Candidate &candidate) {
  mlir::MLIRContext &context = *module.getContext();
  llvm::ArrayRef<Source> libraries = request.libraries;
  if (Source input = inputOf(candidate, request, program); input != program.source) {
    llvm::Expected<LoadedModule> loaded = loadModule(context, input);
    if (!loaded)
      return loaded.takeError();
    module.getBodyRegion().takeBody(loaded->module->getBodyRegion());
  }
  llvm::Expected<std::vector<PassSpec>> passes = passesOf(candidate, program.target, libraries);
  if (!passes)
    return passes.takeError();
  if (!libraries.empty())
    if (llvm::Error error = loadLibraries(context, libraries, candidate))
      return error;

  PassGuard guard(context, trustInCandidates(program), {});
  std::string problem;
  // What a script prints is no output of the program.
  captureOutput(STDOUT_FILENO, [&] {
    problem =
        toString(runPasses(module, llvm::map_to_vector(*passes, std::mem_fn(&PassSpec::text))));
    llvm::outs().flush();
  });
  if (guard.refused())
    return makeError("a pass would write a file or start a program; pass --trust to allow that");
  return problem.empty() ? llvm::Error::success() : makeError("{0}", problem);
}

/// The verdicts that Check would give once `candidate` is applied. `start` holds step 0.
llvm::Expected<std::vector<Verdict>> checkCandidate(Engine &engine, mlir::ModuleOp start,
                                                    const SweepRequest &request,
                                                    const SweepRequest::Candidate &candidate) {
  Program program = engine.program;
  if (!program.has(Capability::Passes))
    program.source.bytes = printIr(start);
  program.source = inputOf(candidate, request, program);
  program.capabilities = allCapabilities();
  program.trust = trustInCandidates(program);
  if (llvm::Error error =
          passesOf(candidate, program.target, request.libraries).moveInto(program.passes))
    return error;
  Client silent;
  llvm::Expected<std::unique_ptr<Replay>> replay =
      Replay::load(llvm::cantFail(engine.makeContext()), program, silent);
  if (!replay)
    return replay.takeError();
  if (!request.libraries.empty())
    if (llvm::Error error = loadLibraries((*replay)->context(), request.libraries, candidate))
      return error;
  CheckRequest check = request.check;
  check.through = program.passes.size();
  check.narrow = false;
  std::vector<Verdict> verdicts;
  if (llvm::Error error = checkSteps(**replay, check, [&](const CheckRequest::Answer &answer) {
        if (const auto *verdict = std::get_if<Verdict>(&answer))
          verdicts.push_back(*verdict);
      }))
    return error;
  return verdicts;
}

/// Takes the speed from an answer whose candidate fails a whole check.
void holdToCheck(SweepRequest::Answer &answer, Engine &engine, mlir::ModuleOp start,
                 const SweepRequest &request) {
  auto judge = [&] {
    SweepRequest::Answer judged = answer;
    llvm::Expected<std::vector<Verdict>> verdicts =
        checkCandidate(engine, start, request, answer.candidate);
    if (!verdicts) {
      judged.problem = "it cannot be checked: " + toString(verdicts.takeError());
      return judged;
    }
    auto faulty = llvm::find_if(*verdicts, forfeitsSpeed);
    auto edge = std::ranges::find(*verdicts, VerdictKind::Edge, &Verdict::kind);
    const Verdict &last = *std::ranges::max_element(*verdicts, {}, &Verdict::step);
    if (faulty != verdicts->end())
      judged.problem = describeForfeit(*faulty);
    else if (edge != verdicts->end())
      judged.caveat = formatText("step {0} is on the edge: {1}", edge->step.text(), explain(*edge));
    else if (last.kind != VerdictKind::Same)
      judged.caveat = "its last step could not be compared in full: " + explain(last);
    return judged;
  };
  // Each run within the check has the time limit to itself.
  Setup untimed{&engine.client};
  untimed.settings.timeoutSeconds = 0;
  answer = Forked<SweepRequest::Answer>(start, untimed, judge)
               .result("checking " + answer.candidate.label)
               .value_or(SweepRequest::Answer{.candidate = answer.candidate,
                                              .problem = "its check did not end"});
  if (!answer.problem.empty())
    answer = {.candidate = answer.candidate, .problem = answer.problem};
  answer.checked = true;
}

/// Where nothing stands out in the hot loop, the op that takes longest.
std::string reasonOf(const Profile &profile) {
  std::string reason = profile.reason();
  if (reason.empty() && !profile.ops.empty()) {
    const OpShare &most = profile.ops.front();
    reason = formatText("{0} in {1}", percentText(most.share), most.place.op);
  }
  return profile.isBaseline() ? "plain loops: " + reason : reason;
}

/// A bar has one line, so that is the first error's, where `failure` quotes any.
std::string gistOf(llvm::StringRef failure) {
  llvm::StringRef error = failure.split("error: ").second;
  return (error.empty() ? failure : error).split('\n').first.str();
}

/// Why a run cannot compete, or empty. Results that differ only as far as rounding explains can.
std::string problemOf(const ProfiledRun &run, const Verdict &verdict) {
  if (verdict.differs() || forfeitsSpeed(verdict))
    return describeForfeit(verdict);
  if (!run.execution.finished())
    return gistOf(verdict.reason);
  if (!run.execution.native())
    return "it does not run natively, so it has no speed";
  return run.profile.seconds ? "" : "no speed: " + run.profile.whyNoSpeed;
}

} // namespace

llvm::Error timeCandidates(Engine &engine, const SweepRequest &request,
                           Progress<SweepRequest> progress) {
  llvm::Expected<Replay &> loaded = engine.replay();
  if (!loaded)
    return loaded.takeError();
  Replay &replay = *loaded;
  llvm::Expected<Setup> setup = makeSetup(replay, request.settings, replay.program().target, 0);
  if (!setup)
    return setup.takeError();
  mlir::OwningOpRef<mlir::ModuleOp> input = llvm::cantFail(loadInput(replay, request.settings));
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> start = replay.copyAt(0);
  if (!start)
    return start.takeError();
  Subject subject(*setup, request.check.tolerance);
  Verdict onInput =
      subject.establish(*input, {.kept = {setup->experiment.data}, .share = shareOfCheck});
  if (subject.expectations.empty())
    return makeFinding("the input does not run, so there are no results to hold to: {0}",
                       onInput.reason);

  std::map<uint64_t, SweepRequest::Answer> byCode;
  double bestSeconds = INFINITY;
  for (const SweepRequest::Candidate &candidate : request.candidates) {
    auto prepare = [&](mlir::ModuleOp module, auto &) {
      return applyCandidate(module, replay.program(), request, candidate);
    };
    ProfiledRun run =
        runProfiled(**start, *setup, {.cache = true, .poison = true, .repeatable = true},
                    "timing " + candidate.label, prepare);
    const Execution &execution = run.execution;
    if (execution.finished() && !execution.native() && &candidate == &request.candidates.front())
      return makeError("this pipeline does not run natively here, so it has no speed to sweep");
    Verdict verdict = subject.verdictOn(*input, {execution}, /*interpretable=*/false).verdict;
    SweepRequest::Answer answer{.candidate = candidate, .problem = problemOf(run, verdict)};
    if (answer.problem.empty()) {
      answer.seconds = execution.seconds;
      answer.gflops = setup->experiment.workload.operations / execution.seconds / 1e9;
      answer.peakGflops = execution.offloaded ? 0 : peakOf(*setup);
      answer.reason = reasonOf(run.profile);
      // A number that changes nothing must not win by chance.
      const std::string &code = run.profile.code.text;
      auto [first, isNew] = byCode.try_emplace(llvm::xxh3_64bits(code), answer);
      if (!isNew && !code.empty() && !execution.offloaded) {
        answer = first->second;
        answer.reason = formatText("the same code as '{0}'", answer.candidate.label);
        answer.candidate = candidate;
        answer.checked = false;
      } else if (answer.seconds < bestSeconds) {
        holdToCheck(answer, engine, **start, request);
        first->second = answer;
        if (answer.problem.empty())
          bestSeconds = answer.seconds;
      }
    }
    progress(answer);
  }
  return llvm::Error::success();
}

} // namespace tilescope
