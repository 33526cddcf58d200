#include "core/engine/execute/Setup.h"

#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Workload.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/numerics/Inputs.h"
#include "core/text/targets/TextTarget.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

llvm::Error readExtents(llvm::StringRef text, const char *what, std::array<int64_t, 3> &extents) {
  if (text.empty())
    return llvm::Error::success();
  extents = {1, 1, 1};
  char separator = text.contains('x') ? 'x' : ',';
  size_t axis = 0;
  for (llvm::StringRef part : llvm::split(text, separator)) {
    int32_t extent = 0;
    bool isPositive = llvm::to_integer(part.trim(), extent, 10) && extent > 0;
    if (!isPositive || axis == extents.size())
      return makeError("a {0} size is one to three positive numbers, as in 4,2; not '{1}'", what,
                       text);
    extents[axis++] = extent;
  }
  return llvm::Error::success();
}

/// A kernel may get its layouts only from a later step.
std::optional<LaunchSize> impliedLaunchSize(Replay &replay, llvm::StringRef kernel, uint32_t from,
                                            uint32_t through) {
  for (uint32_t step = from; step <= std::max(from, through); ++step) {
    std::optional<mlir::ModuleOp> module = llvm::expectedToOptional(replay.viewAt(step));
    mlir::Operation *function = module ? findFunction(*module, kernel) : nullptr;
    if (!function)
      break;
    for (const TargetHooks &target : allTargetHooks())
      if (target.kernels)
        if (std::optional<LaunchSize> size = target.kernels->launchSize(function))
          return size;
  }
  return std::nullopt;
}

const KernelHooks *kernelHooksFor(mlir::ModuleOp module) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.kernels && target.kernels->holdsKernels(module))
      return &*target.kernels;
  return nullptr;
}

/// Steps can be compared only at one subgroup size, and passes add and remove what states it.
std::optional<int64_t> impliedLanes(Replay &replay, uint32_t from, uint32_t through) {
  for (uint32_t step = from; step <= std::max(from, through); ++step) {
    std::optional<mlir::ModuleOp> module = llvm::expectedToOptional(replay.viewAt(step));
    const KernelHooks *kernels = module ? kernelHooksFor(*module) : nullptr;
    if (!kernels)
      break;
    if (std::optional<int64_t> lanes = kernels->statedLanes(*module))
      return lanes;
  }
  return std::nullopt;
}

} // namespace

llvm::Expected<uint32_t> firstLoadableStep(Replay &replay) {
  for (uint32_t step = 0;
       !replay.program().has(Capability::Passes) && step <= replay.program().passes.size();
       ++step) {
    llvm::Error failure = replay.viewAt(step).takeError();
    if (!failure)
      return step;
    // What a GPU's layouts are lowered to may load, and is still a kernel for that GPU.
    if (textTargetOf(replay.client().textOfStep(step)))
      return failure;
    llvm::consumeError(std::move(failure));
  }
  if (llvm::Error error = replay.viewAt(0).takeError())
    return error;
  return 0;
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> loadInput(Replay &replay,
                                                            const ExecutionSettings &settings) {
  if (settings.against) {
    llvm::Expected<LoadedModule> loaded = loadModule(replay.context(), *settings.against);
    if (!loaded)
      return loaded.takeError();
    return std::move(loaded->module);
  }
  llvm::Expected<uint32_t> first = firstLoadableStep(replay);
  if (!first)
    return first.takeError();
  return replay.copyAt(*first);
}

llvm::Expected<Setup> makeSetup(Replay &replay, const ExecutionSettings &settings,
                                const Target &target, uint32_t through) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> input = loadInput(replay, settings);
  if (!input)
    return input.takeError();
  llvm::Expected<Setup> setup = makeSetupOf(**input, replay, settings, target, through);
  if (setup)
    if (llvm::Error error = checkSizesFit(setup->experiment))
      return error;
  return setup;
}

llvm::Expected<Setup> makeSetupOf(mlir::ModuleOp input, Replay &replay,
                                  const ExecutionSettings &settings, const Target &target,
                                  uint32_t through) {
  if (llvm::Error error = llvm::joinErrors(checkBackend(settings.backend),
                                           compilableMachine(target.cpu).takeError()))
    return error;
  llvm::Expected<Signature> signature = readSignature(input, settings.entry, target);
  if (!signature)
    return signature.takeError();
  mlir::FunctionOpInterface entry = findFunction(input, signature->entry);
  Setup setup{&replay.client(), {}, settings, target};
  auto workloadFor = [&](llvm::ArrayRef<Tensor> shapes) { return measureWorkload(entry, shapes); };
  if (llvm::Error error =
          makeExperiment(*signature, settings, workloadFor).moveInto(setup.experiment))
    return error;

  llvm::Expected<uint32_t> first = firstLoadableStep(replay);
  if (!first)
    return first.takeError();
  setup.lanes = impliedLanes(replay, *first, through);
  std::optional<LaunchSize> &launch = setup.experiment.signature.launch;
  if (!launch && !(settings.grid + settings.block).empty())
    return makeError("@{0} is not a bare GPU kernel, so it has no launch size", signature->entry);
  if (!launch)
    return setup;
  launch = impliedLaunchSize(replay, signature->entry, *first, through).value_or(*launch);
  if (llvm::Error error = llvm::joinErrors(readExtents(settings.grid, "grid", launch->grid),
                                           readExtents(settings.block, "block", launch->block)))
    return error;
  setup.experiment.notes.push_back(
      formatText("@{0} is launched on a grid of {1}, with blocks of {2} threads", signature->entry,
                 extentsText(launch->grid), extentsText(launch->block)));
  return setup;
}

Setup setupForInput(Setup setup) {
  const Backend *backend = findBackend(setup.settings.backend);
  if (backend && !backend->mayRunInput)
    setup.settings.backend = {};
  return setup;
}

void applySetup(const Setup &setup, mlir::ModuleOp module) {
  for (const TargetHooks &target : allTargetHooks())
    if (setup.lanes && target.kernels)
      target.kernels->assumeLanes(module, *setup.lanes);
}

} // namespace tilescope
