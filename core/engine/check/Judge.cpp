#include "core/engine/check/Judge.h"

#include "core/base/Error.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Machine.h"
#include "core/engine/execute/Workload.h"
#include "core/numerics/Inputs.h"
#include "passes/emulate/xegpu/Device.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

llvm::Error readExtents(llvm::StringRef text, const char *what, std::array<int64_t, 3> &extents) {
  if (text.empty())
    return llvm::Error::success();
  extents = {1, 1, 1};
  for (auto [axis, part] :
       llvm::enumerate(llvm::to_vector(llvm::split(text, text.contains('x') ? 'x' : ','))))
    if (axis > 2 || part.trim().getAsInteger(10, extents[axis]) || extents[axis] < 1 ||
        !llvm::isInt<32>(extents[axis]))
      return makeError("a {0} size is one to three positive numbers, as in 4,2; not '{1}'", what,
                       text);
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
    for (const Emulator &emulator : Registered<Emulator>::all())
      if (auto size = emulator.launchSize ? emulator.launchSize(function) : std::nullopt)
        return size;
  }
  return std::nullopt;
}

/// Steps can be compared only at one subgroup size, and passes add and remove what states it.
std::optional<int64_t> impliedLanes(Replay &replay, uint32_t from, uint32_t through) {
  for (uint32_t step = from; step <= std::max(from, through); ++step) {
    std::optional<mlir::ModuleOp> module = llvm::expectedToOptional(replay.viewAt(step));
    if (!module || !simulator::holdsGpuOps(*module))
      break;
    if (std::optional<int64_t> lanes = simulator::statedLanes(*module))
      return lanes;
  }
  return std::nullopt;
}

} // namespace

llvm::Expected<uint32_t> firstLoadableStep(Replay &replay) {
  for (uint32_t step = 0; !replay.program().replayable && step <= replay.program().passes.size();
       ++step)
    if (!llvm::errorToBool(replay.viewAt(step).takeError()))
      return step;
  if (llvm::Error error = replay.viewAt(0).takeError())
    return error;
  return 0;
}

llvm::Expected<Setup> makeSetup(Replay &replay, const ExecutionSettings &settings,
                                const Target &target, uint32_t through) {
  if (llvm::Error error = llvm::joinErrors(checkBackendName(settings.backend),
                                           machineNamed(target.cpu).takeError()))
    return error;
  llvm::Expected<uint32_t> first = firstLoadableStep(replay);
  if (!first)
    return first.takeError();
  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(*first));
  llvm::Expected<Signature> signature = readSignature(input, settings.entry, target);
  if (!signature)
    return signature.takeError();
  mlir::FunctionOpInterface entry = findFunction(input, signature->entry);
  Setup setup{{}, settings, target};
  auto workloadFor = [&](llvm::ArrayRef<Tensor> shapes) { return measureWorkload(entry, shapes); };
  if (llvm::Error error =
          makeExperiment(*signature, settings, workloadFor).moveInto(setup.experiment))
    return error;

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
  if (setup.settings.backend == "qemu")
    setup.settings.backend.clear();
  return setup;
}

Judge::Judge(mlir::ModuleOp module, Execution plain, const Setup &setup, ToleranceChoice tolerance)
    : module(module.clone()), setup(setup), tolerance(tolerance), reference{std::move(plain)} {
  if (holdsNan(reference.plain))
    takeSecondOpinions();
}

void Judge::takeSecondOpinions() {
  consulted = true;
  auto ifFinished = [](StepExecution &run) {
    Execution execution = run.finish("a second run of the input");
    return execution.finished() ? std::optional(std::move(execution)) : std::nullopt;
  };
  Setup wideSetup{widened(setup.experiment), setup.settings, setup.target, setup.lanes};
  wideSetup.settings.backend.clear();
  StepExecution repeated(*module, setupForInput(setup), {.quick = true});
  if (setup.experiment.workload.narrowestFloat) {
    StepExecution wide(*module, wideSetup, comparingMode, [](mlir::ModuleOp copy, auto &) {
      eraseSchedules(copy);
      return widenFloats(copy);
    });
    reference.wide = ifFinished(wide);
  }
  reference.repeated = ifFinished(repeated);
}

Verdict Judge::verdictOn(const Execution &execution) {
  Verdict verdict = judge(execution, reference, setup.experiment, tolerance);
  if (verdict.wrong == 0 || consulted)
    return verdict;
  takeSecondOpinions();
  return verdictOn(execution);
}

} // namespace tilescope
