#include "core/base/Wire.h"
#include "core/engine/Isolated.h"
#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Executing.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/targets/TargetHooks.h"

#include "llvm/IR/Module.h"

namespace tilescope {
namespace {

/// The machines to try in turn. Without a `--target`, ops that the host lacks choose their own.
llvm::Expected<std::vector<Machine>> machinesFor(mlir::ModuleOp module, const Target &target) {
  llvm::Expected<Machine> named = compilableMachine(target.cpu);
  if (!named)
    return named.takeError();
  if (target.cpu != Target().cpu)
    return std::vector{*named};
  for (const TargetHooks &hooks : allTargetHooks())
    if (hooks.machinesFor)
      if (std::vector<Machine> machines = hooks.machinesFor(module); !machines.empty())
        return machines;
  return std::vector{*named};
}

/// Returns how many there were.
uint32_t declareLargeConstants(llvm::Module &module) {
  constexpr uint64_t largeBytes = 4096;
  uint32_t count = 0;
  for (llvm::GlobalVariable &global : module.globals()) {
    if (!global.hasInitializer() || global.getInitializer()->isNullValue() ||
        module.getDataLayout().getTypeAllocSize(global.getValueType()) <= largeBytes)
      continue;
    global.setInitializer(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    ++count;
  }
  return count;
}

llvm::Expected<EmitRequest::Answer> emitFor(const Machine &machine, mlir::ModuleOp module,
                                            const Target &target, const EmitRequest &request,
                                            const IsolatedLink &link) {
  CodeForm form = request.form;
  eraseSchedules(module);
  while (llvm::hasSingleElement(*module.getBody()) &&
         mlir::isa<mlir::ModuleOp>(module.getBody()->front()))
    module = mlir::cast<mlir::ModuleOp>(module.getBody()->front());
  for (const TargetHooks &hooks : allTargetHooks())
    if (hooks.emitter && hooks.emitter->claims(module))
      return hooks.emitter->emit(module, form);

  llvm::LLVMContext context;
  llvm::Expected<Lowered> lowered = lowerToLlvm(module, context, target, Emulation::None);
  if (!lowered)
    return lowered.takeError();
  auto generator = CodeGenerator::create(
      machine, 3, [&](const std::string &why) { link.finish(makeError("{0}", why)); });
  if (!generator)
    return generator.takeError();
  if (llvm::Error error = generator->adopt(*lowered->module))
    return error;
  EmitRequest::Answer answer{"", machine.title.empty() ? machine.name : machine.title};
  if (request.withoutLargeConstants)
    answer.constantsLeftOut = declareLargeConstants(*lowered->module);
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

} // namespace

llvm::Expected<EmitRequest::Answer> emitCode(Replay &replay, const EmitRequest &request) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, request.step);
  // A GPU binary cannot be read back, so its code is made anew from the step that still has
  // kernels.
  for (uint32_t step = request.step.index;
       module && step > 0 && holdsOps(**module, {"gpu.binary"});)
    module = replay.copyAt(--step);
  if (!module)
    return module.takeError();
  llvm::Expected<std::vector<Machine>> machines = machinesFor(**module, replay.program().target);
  if (!machines)
    return machines.takeError();
  std::string problem;
  for (const Machine &machine : *machines) {
    replay.client().announce("compiling step " + request.step.text());
    IsolatedResult result = runIsolated(*(*module)->getContext(), [&](const IsolatedLink &link) {
      auto answer = emitFor(machine, **module, replay.program().target, request, link);
      if (answer)
        link.send(encode(*answer));
      return answer.takeError();
    });
    if (!result.messages.empty())
      return decode<EmitRequest::Answer>(result.messages.front());
    problem = describe(result.outcome, "compiling it for " + machine.name);
  }
  return makeFinding("step {0} cannot be compiled: {1}", request.step.text(), problem);
}

} // namespace tilescope
