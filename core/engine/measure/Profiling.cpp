#include "core/engine/measure/Profiling.h"

#include "core/base/Wire.h"
#include "core/engine/execute/CallFrame.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Workload.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/measure/Findings.h"
#include "core/engine/measure/Tracking.h"
#include "core/numerics/Compare.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/PeakSpeed.h"
#include "passes/common/Search.h"

#include "llvm/IR/Module.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <thread>

namespace tilescope {
namespace {

/// Timings vary by about this from run to run. More time in plain lowerings withholds the speed.
constexpr double mostPlainShare = 0.1;
/// Fewer samples than this would give shares that are mostly chance.
constexpr uint32_t fewestSamples = 50;

std::string whyPlain(const SampledCode &sampled) {
  llvm::DenseMap<OpNumber, double> shares;
  double total = 0;
  for (const SampledCode::Spot &spot : sampled.spots)
    if (sampled.isPlain(spot)) {
      shares[spot.op] += spot.share;
      total += spot.share;
    }
  if (total < mostPlainShare)
    return "";
  auto [worst, itsShare] = *llvm::max_element(shares, llvm::less_second());
  constexpr double nearlyAll = 0.9;
  return formatText("{0} of the time is in Tilescope's own plain lowering of {1}{2}, which the "
                    "schedule has not lowered",
                    percentText(total), describe(sampled.ops[worst].place),
                    itsShare < nearlyAll * total ? " and other ops" : "");
}

double shareOfPlainLoops(const SampledCode &sampled) {
  double share = 0;
  for (const SampledCode::Spot &spot : sampled.spots)
    share += sampled.ops[spot.op].role == StepOp::Structured ? spot.share : 0;
  return share;
}

/// Lives in the forked copy that runs the step, and reports a `Profile` from there.
class Profiler : public OpTracker {
public:
  Profiler(const Experiment &experiment, double samplingSeconds, double extraWork)
      : experiment(experiment), samplingSeconds(samplingSeconds), extraWork(extraWork) {}

  void willLower(mlir::ModuleOp module) override {
    if (double counted = extraWorkOf(module, experiment); counted > 0)
      extraWork = counted;
    OpTracker::willLower(module);
  }

  /// The tables let a sample in a called function be traced to its caller.
  void willOptimize(llvm::Module &module, const Machine &target) override {
    OpTracker::willOptimize(module, target);
    strides = findStrides(module, Machine::host().l1Bytes);
    for (llvm::Function &function : module)
      if (!function.isDeclaration())
        function.setUWTableKind(llvm::UWTableKind::Async);
  }

  void loaded(llvm::StringRef bytes, const void *address) override {
    object = bytes;
    entry = static_cast<const char *>(address);
  }

  void timed(double seconds, llvm::function_ref<void()> call) override {
    llvm::Expected<Profile> profile = sample(seconds, call);
    if (!profile)
      profile = Profile{.whyNoSpeed = "it cannot be sampled: " + toString(profile.takeError())};
    StepExecution::report(encode(llvm::cantFail(std::move(profile))));
  }

private:
  llvm::Expected<Profile> sample(double seconds, llvm::function_ref<void()> call) const {
    llvm::Expected<CodeExtent> extent = findInCode(object, callSymbol);
    if (!extent)
      return extent.takeError();
    llvm::Expected<Sampling> sampling =
        takeSamples(entry - extent->offsetOfFunction, extent->size, call, seconds, samplingSeconds);
    if (!sampling)
      return sampling.takeError();
    llvm::Expected<Disassembly> code = Disassembly::read(object, machine);
    if (!code)
      return code.takeError();
    if (sampling->samples.size() < fewestSamples)
      sampling->samples.clear();
    SampledCode sampled(std::move(*code), ops, machine, sampling->samples);
    // Other programs lengthen a call on the clock, and sampling lengthens its work.
    Effort effort{.operations = experiment.workload.operations * extraWork,
                  .extraWork = extraWork,
                  .cycles = std::min(seconds, sampling->secondsWorkedInCall) * clockHertz(),
                  .strides = strides};
    for (const Tensor &argument : experiment.data.inputs)
      effort.argumentBytes += argument.bytes.size();
    return Profile{.whyNoSpeed = whyPlain(sampled),
                   .plainLoops = shareOfPlainLoops(sampled),
                   .samples = sampled.sampleCount,
                   .ops = sampled.opShares(),
                   .findings = findCauses(sampled, effort),
                   .code = sampled.listing()};
  }

  const Experiment &experiment;
  double samplingSeconds, extraWork;
  std::vector<Stride> strides;
  std::string object;
  const char *entry = nullptr;
};

/// That of the last step up to `step` in which it can be counted. Lowering ends that for good.
double lastExtraWork(Replay &replay, uint32_t step, const Experiment &experiment) {
  double last = 0;
  for (uint32_t known = 0, unknown = step + 1; known + 1 < unknown;) {
    uint32_t middle = (known + unknown) / 2;
    std::optional<mlir::ModuleOp> module = llvm::expectedToOptional(replay.viewAt(middle));
    double counted = module ? extraWorkOf(*module, experiment) : 0;
    (counted > 0 ? known : unknown) = middle;
    last = counted > 0 ? counted : last;
  }
  return last;
}

/// An op whose location names no line gets that of the input's op that it stems from.
void completeLines(Replay &replay, const StepRef &step, Profile &profile) {
  std::vector<OpPlace *> lacking;
  auto collect = [&](auto &list) {
    for (auto &each : list)
      if (!each.place.line)
        lacking.push_back(&each.place);
  };
  collect(profile.ops);
  collect(profile.findings);
  collect(profile.code.loops);
  if (lacking.empty() || !step.children.empty() || !replay.program().has(Capability::Lineage))
    return;
  auto origins = llvm::expectedToOptional(traceOrigins(replay, {step.index}));
  llvm::DenseMap<uint32_t, uint32_t> lines;
  for (const OpOrigin &op : origins.value_or(OriginsRequest::Answer()))
    if (op.origin.file.empty())
      lines.try_emplace(op.printedLine, op.origin.line);
  for (OpPlace *place : lacking)
    place->line = lines.lookup(place->printedLine);
}

} // namespace

double extraWorkOf(mlir::ModuleOp module, const Experiment &experiment) {
  // A function such as exp is one operation in the input, and many once it is expanded.
  if (experiment.workload.operations <= 0 || experiment.workload.makesFractions)
    return 0;
  mlir::FunctionOpInterface entry = findFunction(module, experiment.signature.entry);
  auto mayComputeOrNot = [](mlir::Operation *op) {
    return mlir::isa<mlir::scf::IfOp, mlir::scf::IndexSwitchOp, mlir::affine::AffineIfOp>(op) &&
           anyOp(op, computesOnData);
  };
  if (!entry || entry.getNumArguments() != experiment.data.inputs.size() ||
      anyOp(module, mayComputeOrNot))
    return 0;
  return measureWorkload(entry, experiment.data.inputs).operations / experiment.workload.operations;
}

double peakOf(const Setup &setup) {
  const Workload &workload = setup.experiment.workload;
  // Loops of single multiplies and adds have no op that is a product.
  std::optional<ElementType> type =
      workload.operandType ? workload.operandType : workload.narrowestSum;
  uint32_t cores = std::min(setup.target.threads, std::thread::hardware_concurrency());
  return type ? peakGflops(*type) * cores : 0;
}

ProfiledRun runProfiled(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                        llvm::StringRef activity, StepExecution::Prepare prepare,
                        double extraWork) {
  Profiler profiler(setup.experiment, mode.benchSeconds / 2, extraWork);
  mode.bench = true;
  mode.observer = &profiler;
  StepExecution run(module, setup, mode, {}, prepare);
  ProfiledRun result{run.finish(activity)};
  const Execution &execution = result.execution;
  Profile &profile = result.profile;
  if (!run.reports.empty())
    profile = decode<Profile>(run.reports.back());
  if (!execution.finished())
    profile = {.whyNoSpeed = execution.problem};
  else if (!execution.native())
    profile.whyNoSpeed = formatText("it does not run natively here, but {0}", howItRan(execution));
  if (profile.whyNoSpeed.empty())
    profile.seconds = execution.seconds;
  return result;
}

llvm::Expected<ProfileRequest::Answer> profileStep(Replay &replay, const ProfileRequest &request) {
  const StepRef &step = request.step;
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, step);
  if (!module)
    return module.takeError();
  llvm::Expected<Setup> setup =
      makeSetup(replay, request.settings, replay.program().target, step.index);
  if (!setup)
    return setup.takeError();
  const Experiment &experiment = setup->experiment;
  double extraWork = extraWorkOf(**module, experiment) > 0 || !step.children.empty()
                         ? 0
                         : lastExtraWork(replay, step.index, experiment);
  auto [execution, profile] = runProfiled(**module, *setup, {.cache = true},
                                          "the profile of step " + step.text(), {}, extraWork);
  if (!execution.finished())
    return makeFinding("{0}", failureText(step, execution));
  if (!execution.hazards.empty())
    return makeFinding("step {0} is not sound: {1}", step.text(),
                       describe(execution.hazards.front()));
  if (!execution.native())
    profile.code = llvm::expectedToOptional(listCode(replay, {step})).value_or(Listing());
  completeLines(replay, step, profile);
  bool onCores = profile.seconds && !execution.offloaded;
  return ProfileRequest::Answer{
      experiment.signature.entry,   std::move(profile), experiment.workload.operations,
      onCores ? peakOf(*setup) : 0, experiment.notes,   !execution.native()};
}

} // namespace tilescope
