#include "core/engine/execute/Emitting.h"

#include "core/base/Wire.h"
#include "core/engine/Isolated.h"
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

llvm::Expected<Emitted> emitFor(const Machine &machine, mlir::ModuleOp module, const Target &target,
                                const EmitRequest &request, CodeWriter write,
                                CodeObserver *observer, const IsolatedLink &link) {
  if (observer)
    observer->willLower(module);
  eraseSchedules(module);
  while (llvm::hasSingleElement(*module.getBody()) &&
         mlir::isa<mlir::ModuleOp>(module.getBody()->front()))
    module = mlir::cast<mlir::ModuleOp>(module.getBody()->front());
  for (const TargetHooks &hooks : allTargetHooks())
    if (hooks.emitter && hooks.emitter->claims(module)) {
      Emitted emitted{.forDevice = true};
      if (llvm::Error error = hooks.emitter->emit(module, request.form).moveInto(emitted.code))
        return error;
      return emitted;
    }

  llvm::LLVMContext context;
  llvm::Expected<Lowered> lowered = lowerToLlvm(module, context, target, Emulation::None, [&] {
    if (observer)
      observer->willTranslate(module);
  });
  if (!lowered)
    return lowered.takeError();
  auto generator = CodeGenerator::create(*lowered->module, machine, 3, [&](const std::string &why) {
    link.finish(makeError("{0}", why));
  });
  if (!generator)
    return generator.takeError();
  EmitRequest::Answer answer{"", machine.title.empty() ? machine.name : machine.title};
  if (request.withoutLargeConstants)
    answer.constantsLeftOut = declareLargeConstants(*lowered->module);
  if (observer)
    observer->willOptimize(*lowered->module, machine);
  if (llvm::Error error = write(*lowered->module, *generator).moveInto(answer.text))
    return error;
  return Emitted{std::move(answer)};
}

} // namespace

llvm::Expected<Emitted> emitWith(Replay &replay, const EmitRequest &request, CodeWriter write,
                                 CodeObserver *observer) {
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
      auto answer =
          emitFor(machine, **module, replay.program().target, request, write, observer, link);
      if (answer)
        link.send(encode(*answer));
      return answer.takeError();
    });
    if (!result.messages.empty())
      return decode<Emitted>(result.messages.front());
    problem = describe(result.outcome, "compiling it for " + machine.name);
  }
  return makeFinding("step {0} cannot be compiled: {1}", request.step.text(), problem);
}

llvm::Expected<EmitRequest::Answer> emitCode(Replay &replay, const EmitRequest &request) {
  auto write = [&](llvm::Module &module,
                   const CodeGenerator &generator) -> llvm::Expected<std::string> {
    if (request.form == CodeForm::LlvmIr) {
      std::string text;
      llvm::raw_string_ostream(text) << module;
      return text;
    }
    if (llvm::Error error = generator.optimize(module))
      return error;
    return generator.emit(module, llvm::CodeGenFileType::AssemblyFile);
  };
  llvm::Expected<Emitted> emitted = emitWith(replay, request, write);
  if (!emitted)
    return emitted.takeError();
  return std::move(emitted->code);
}

} // namespace tilescope
