#include "core/engine/PrintedModule.h"
#include "core/engine/check/Roster.h"
#include "core/engine/check/StepCheck.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Workload.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/measure/Profiling.h"
#include "core/model/Machine.h"
#include "core/numerics/Bandwidth.h"
#include "core/numerics/CheckReport.h"
#include "passes/common/Search.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <thread>

namespace tilescope {
namespace {

/// A ladder has many rungs, so each is timed for less long than a profile.
constexpr ExecutionMode rungMode{
    .cache = true, .poison = true, .repeatable = true, .benchSeconds = 0.1};
/// How much of a check's work goes into the results that the rungs are held to.
constexpr double shareOfCheck = 0.1;

/// The moments of one step that may have a rung: its transform ops, or else its end.
std::vector<Rung> rungsOf(Replay &replay, uint32_t step) {
  if (step == 0)
    return {{.name = "input"}};
  const std::string &pass = replay.program().passes[step - 1].name;
  std::vector<Rung> rungs;
  if (llvm::StringRef(pass).contains("transform") || pass == "tile-apply-script") {
    auto inside = llvm::expectedToOptional(listChildren(replay, {step}));
    for (const Child &child : inside.value_or(InsideRequest::Answer()).children)
      if (child.kind == ChildKind::Transform && child.path.size() == 1) {
        llvm::StringRef name = child.name;
        name.consume_front("transform.");
        rungs.push_back(
            {{step, child.path}, name.str(), child.op.file.empty() ? child.op.line : 0});
      }
  }
  rungs.push_back({{step}, pass});
  return rungs;
}

/// Whether most of the input's arithmetic is sure to be in `vector.contract` ops. Such a step has
/// no speed, which it would take a long compile to measure.
bool isMostlyContractions(mlir::ModuleOp module, const Experiment &experiment) {
  mlir::FunctionOpInterface entry = findFunction(module, experiment.signature.entry);
  if (!entry || !entry.getFunctionBody().hasOneBlock() || experiment.workload.operations <= 0)
    return false;
  double total = 0;
  for (auto contraction : collect<mlir::vector::ContractionOp>(entry)) {
    llvm::SmallVector<int64_t> bounds;
    contraction.getIterationBounds(bounds);
    double operations = 2.0 * llvm::product_of(bounds);
    for (mlir::Operation *around = contraction->getParentOp(); around != entry;
         around = around->getParentOp()) {
      auto loop = mlir::dyn_cast<mlir::LoopLikeOpInterface>(around);
      operations *= loop ? tripCount(loop) : mlir::isa<mlir::vector::MaskOp>(around);
    }
    total += std::isnan(operations) ? 0 : operations;
  }
  return total > experiment.workload.operations / 2;
}

class Climber {
public:
  Climber(const Setup &setup, Subject &subject, mlir::ModuleOp input, Roster roster)
      : setup(setup), subject(subject), input(input), roster(std::move(roster)) {
    for (Candidate &each : this->roster.candidates)
      each.subject.establish(input, each.scope);
  }

  /// Fills in `rung` from the IR there. False where the program is as at the rung before.
  bool measure(Rung &rung, mlir::ModuleOp module) {
    eraseSchedules(module);
    std::string text = printIr(module);
    if (std::exchange(lastText, text) == text)
      return false;
    if (double counted = extraWorkOf(module, setup.experiment); counted > 0)
      extraWork = counted;
    if (isMostlyContractions(module, setup.experiment)) {
      rung.reason = "vector.contract is not lowered yet";
      return true;
    }
    auto [execution, profile] =
        runProfiled(module, setup, rungMode, "timing step " + rung.step.text(), {}, extraWork);
    Verdict verdict = subject.verdictOn(input, {execution}, /*interpretable=*/false).verdict;
    if (!execution.finished())
      rung.reason = "it does not run: " + execution.problem;
    else if (verdict.differs())
      rung.reason = "its results differ from the input's";
    else if (!execution.native())
      rung.reason = "it does not run natively here";
    else if (!profile.seconds)
      rung.reason = plainReason(profile);
    else if (std::optional<Verdict> fault = findFault(module, rung.step))
      rung.reason = describeForfeit(*fault);
    else
      takeSpeed(rung, profile);
    return true;
  }

private:
  /// On all of Check's data. One set may miss a fault, and compiled code hides a race.
  std::optional<Verdict> findFault(mlir::ModuleOp module, const StepRef &step) {
    for (Candidate &each : roster.candidates) {
      if (each.subject.expectations.empty())
        continue;
      Verdict verdict =
          StepCheck(each.subject, module).judgement("checking step " + step.text()).verdict;
      if (each.optional ? verdict.kind == VerdictKind::Wrong : forfeitsSpeed(verdict))
        return verdict;
    }
    return std::nullopt;
  }

  static std::string plainReason(const Profile &profile) {
    auto plain = std::ranges::find(profile.findings, "plain-lowering", &SpeedFinding::kind);
    return plain == profile.findings.end() ? profile.whyNoSpeed : plain->title;
  }

  void takeSpeed(Rung &rung, const Profile &profile) const {
    rung.seconds = profile.seconds;
    rung.reason = profile.reason();
    rung.baseline = profile.isBaseline();
    if (double operations = setup.experiment.workload.operations; operations > 0)
      rung.gflops = operations / *profile.seconds / 1e9;
    if (const LoopFacts *loop = profile.hotLoop(); loop && loop->bytes)
      rung.intensity = double(loop->operations) / loop->bytes;
  }

  const Setup &setup;
  Subject &subject;
  mlir::ModuleOp input;
  Roster roster;
  std::string lastText;
  double extraWork = 0;
};

Roofs measureRoofs(const Setup &setup) {
  const Machine &host = Machine::host();
  uint32_t cores = std::min(setup.target.threads, std::thread::hardware_concurrency());
  constexpr size_t beyondCaches = 256 << 20;
  return {peakOf(setup), cores * readBandwidth(host.l1Bytes / 2),
          cores * readBandwidth(host.l2Bytes / 2), readBandwidth(beyondCaches)};
}

} // namespace

llvm::Error climbLadder(Replay &replay, const LadderRequest &request,
                        Progress<LadderRequest> progress) {
  llvm::Expected<Setup> setup =
      makeSetup(replay, request.settings, replay.program().target, request.check.through);
  if (!setup)
    return setup.takeError();
  mlir::OwningOpRef<mlir::ModuleOp> input = llvm::cantFail(loadInput(replay, request.settings));
  Subject subject(*setup, request.check.tolerance);
  Verdict onInput =
      subject.establish(*input, {.kept = {setup->experiment.data}, .share = shareOfCheck});
  if (subject.expectations.empty())
    return makeFinding("the input does not run, so there are no results to hold to: {0}",
                       onInput.reason);
  eraseSchedules(*input);
  llvm::Expected<Roster> roster = makeRoster(replay, *input, request.check);
  if (!roster)
    return roster.takeError();
  progress(measureRoofs(*setup));

  Climber climber(*setup, subject, *input, std::move(*roster));
  for (uint32_t step = 0; step <= request.check.through; ++step)
    for (Rung &rung : rungsOf(replay, step)) {
      llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, rung.step);
      if (!module)
        rung.reason = toString(module.takeError());
      if (!module || climber.measure(rung, **module))
        progress(rung);
    }
  return llvm::Error::success();
}

} // namespace tilescope
