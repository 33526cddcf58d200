// Serves EntryRequest, RunRequest and EmitRequest.
#include "core/analysis/PeakSpeed.h"
#include "core/engine/Job.h"
#include "core/engine/run/Entry.h"
#include "core/engine/run/Judge.h"
#include "core/engine/run/LevelZero.h"
#include "core/engine/run/Lowering.h"
#include "core/engine/run/Machine.h"

#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

#include <thread>

namespace tilescope {
namespace {

llvm::Error describeEntry(const EntryRequest &request, Job &job) {
  llvm::Expected<Replay &> replay = job.replay();
  if (!replay)
    return replay.takeError();
  llvm::Expected<uint32_t> first = firstLoadableStep(*replay);
  if (!first)
    return first.takeError();
  mlir::ModuleOp input = llvm::cantFail(replay->viewAt(*first));
  llvm::Expected<Signature> signature = readSignature(input, request.entry, job.program.target);
  if (!signature)
    return signature.takeError();
  job.send(EntryRequest::Answer{entryCandidates(input), *signature});
  return llvm::Error::success();
}

void compareWithInput(const RunRequest &request, mlir::ModuleOp input, const Setup &setup,
                      RunRequest::Answer &answer) {
  bool isInput = request.step == StepRef{};
  answer.reference = isInput ? answer.execution
                             : StepRun(input, setup, comparingMode).finish("the run of the input");
  if (answer.reference->finished())
    answer.verdict =
        Judge(input, *answer.reference, setup, request.tolerance).verdictOn(answer.execution);
  else
    answer.verdict = Verdict{.reason = "the input does not run: " + answer.reference->problem};
  answer.verdict->step = request.step;
}

llvm::Error run(const RunRequest &asked, Job &job) {
  RunRequest request = asked;
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = job.moduleAt(request.step);
  while (module && request.step.index > 0 && lacksGpuFor(**module, request.settings)) {
    request.step = StepRef{request.step.index - 1};
    module = job.moduleAt(request.step);
  }
  if (!module)
    return module.takeError();
  Replay &replay = llvm::cantFail(job.replay());
  llvm::Expected<Setup> setup =
      makeSetup(replay, request.settings, job.program.target, request.step.index);
  if (!setup)
    return setup.takeError();
  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(llvm::cantFail(firstLoadableStep(replay))));
  if (std::vector<std::string> entries = entryCandidates(input);
      request.settings.entry.empty() && entries.size() > 1)
    setup->experiment.notes.push_back(
        formatText("the entry is @{0}, the first of {1} functions that nothing calls",
                   entries.front(), entries.size()));

  if (request.step != asked.step)
    setup->experiment.notes.push_back(
        formatText("step {0} is SPIR-V, which needs an Intel GPU, so step {1} is simulated instead",
                   asked.step.text(), request.step.text()));

  RunRequest::Answer answer;
  RunMode mode{.bench = request.bench, .cache = true, .poison = request.compare};
  answer.execution =
      StepRun(**module, *setup, mode).finish("the run of step " + request.step.text());
  if (request.compare)
    compareWithInput(request, input, *setup, answer);
  answer.experiment = std::move(setup->experiment);
  if (std::optional<ElementType> type = answer.experiment.workload.operandType;
      type && request.bench && answer.gflops() > 0)
    answer.peakGflops = peakGflops(*type) *
                        std::min(job.program.target.threads, std::thread::hardware_concurrency());
  job.send(answer);
  return llvm::Error::success();
}

/// The machines to try in turn. Without a `--target`, ops that the host lacks choose their own.
llvm::Expected<std::vector<Machine>> machinesFor(mlir::ModuleOp module, const Target &target) {
  llvm::Expected<Machine> named = machineNamed(target.cpu);
  if (!named)
    return named.takeError();
  if (target.cpu != Target().cpu)
    return std::vector{*named};
  if (needsAArch64(module))
    return llvm::Triple(named->triple).isAArch64() ? std::vector{*named, smeMachine()}
                                                   : std::vector{smeMachine()};
  std::vector machines{*named};
  if (holdsOps(module, {"amx.", "x86vector.", "llvm.x86."}))
    for (const char *cpu : {"sapphirerapids", "graniterapids", "diamondrapids"})
      machines.push_back(llvm::cantFail(machineNamed(cpu)));
  return machines;
}

llvm::Expected<EmitRequest::Answer> emitFor(const Machine &machine, mlir::ModuleOp module,
                                            const Target &target, CodeForm form,
                                            const IsolatedLink &link) {
  eraseSchedules(module);
  while (llvm::hasSingleElement(*module.getBody()) &&
         mlir::isa<mlir::ModuleOp>(module.getBody()->front()))
    module = mlir::cast<mlir::ModuleOp>(module.getBody()->front());
  for (const CodeEmitter &emitter : Registered<CodeEmitter>::all())
    if (emitter.claims(module))
      return emitter.emit(module, form);

  llvm::LLVMContext context;
  llvm::Expected<Lowered> lowered = lowerToLlvm(module, context, target, /*emulate=*/false);
  if (!lowered)
    return lowered.takeError();
  auto generator = CodeGenerator::create(
      machine, 3, [&](const std::string &why) { link.finish(makeError("{0}", why)); });
  if (!generator)
    return generator.takeError();
  if (llvm::Error error = generator->adopt(*lowered->module))
    return error;
  EmitRequest::Answer answer{"",
                             machine.cpu == smeMachine().cpu ? "AArch64 with SME" : machine.cpu};
  if (form == CodeForm::LlvmIr) {
    llvm::raw_string_ostream(answer.text) << *lowered->module;
    return answer;
  }
  if (llvm::Error error = generator->optimize(*lowered->module))
    return error;
  if (llvm::Error error = generator->emit(*lowered->module, llvm::CodeGenFileType::AssemblyFile)
                              .moveInto(answer.text))
    return error;
  return answer;
}

llvm::Error emit(const EmitRequest &request, Job &job) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = job.moduleAt(request.step);
  if (!module)
    return module.takeError();
  llvm::Expected<std::vector<Machine>> machines = machinesFor(**module, job.program.target);
  if (!machines)
    return machines.takeError();
  std::string problem;
  for (const Machine &machine : *machines) {
    announce("compiling step " + request.step.text());
    IsolatedResult result = runIsolated(*(*module)->getContext(), [&](const IsolatedLink &link) {
      auto answer = emitFor(machine, **module, job.program.target, request.form, link);
      if (answer)
        link.send(encode(*answer));
      return answer.takeError();
    });
    if (!result.messages.empty()) {
      job.send(decode<EmitRequest::Answer>(result.messages.front()));
      return llvm::Error::success();
    }
    problem = describe(result.outcome, "compiling it for " + machine.cpu);
  }
  return makeFinding("step {0} cannot be compiled: {1}", request.step.text(), problem);
}

RequestHandler<EntryRequest> entryHandler(describeEntry);
RequestHandler<RunRequest> runHandler(run);
RequestHandler<EmitRequest> emitHandler(emit);

} // namespace
} // namespace tilescope
