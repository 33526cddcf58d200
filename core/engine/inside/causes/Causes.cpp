#include "core/engine/inside/causes/Causes.h"

#include "core/base/Wire.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Observer.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/inside/causes/Bufferizing.h"
#include "core/engine/inside/causes/Decisions.h"
#include "core/engine/inside/causes/ElementwiseFusion.h"
#include "core/engine/inside/causes/EmptyMatches.h"
#include "core/engine/inside/causes/LoopFusion.h"
#include "core/engine/inside/recorded/Recorded.h"
#include "passes/common/Search.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"

#include <map>

using namespace mlir;

namespace tilescope {
namespace {

using Kind = RootCause::Kind;
constexpr StringRef fuseOpsPass = "linalg-fuse-elementwise-ops";
constexpr StringRef fuseLoopsPass = "affine-loop-fusion";

/// What one step adds. Causes are numbered through the whole replay.
struct StepCauses {
  std::vector<RootCause> found;
  std::vector<uint32_t> settled;
  TILESCOPE_FIELDS(found, settled)
};

/// Follows one module through its passes.
class CauseCollector : public Observer, public DecisionWatcher {
public:
  explicit CauseCollector(const Source &source) : wording(source) {}

  void passStarts(const PassSpec &pass, ModuleOp module) {
    absorbed.clear();
    if (pass.name == fuseLoopsPass)
      module->walk([&](affine::AffineForOp loop) { absorbed.try_emplace(loop); });
  }

  void diagnosed(const Diagnostic &diagnostic) {
    if (diagnostic.severity == Severity::Error &&
        StringRef(diagnostic.message).contains("vectoriz"))
      refusedLines.insert(diagnostic.position.line);
  }

  StepCauses passEnded(const PassSpec &pass, ModuleOp module, bool failed) {
    for (RootCause &cause : step.found)
      cause.fatal =
          failed && (cause.kind == Kind::Vectorize ? refusedLines.contains(cause.subject.op.line)
                                                   : cause.fatal);
    if (!failed && pass.name == fuseOpsPass)
      askAnew(Kind::FuseElementwise, explainUnfusedOps(module, wording));
    auto leftApart = [&](Operation *first, Operation *second) {
      return absorbed.contains(first) && absorbed.contains(second) &&
             !absorbed[first].contains(second) && !absorbed[second].contains(first);
    };
    if (!failed && pass.name == fuseLoopsPass)
      askAnew(Kind::FuseLoops, explainUnfusedLoops(module, LoopFusionOptions::parse(pass.options),
                                                   leftApart, wording));
    for (RootCause &cause : std::exchange(matches, {}).causes())
      add(std::move(cause));
    return std::exchange(step, {});
  }

private:
  /// An op that the vectorizer has declined.
  struct Declined {
    uint32_t cause;
    /// Null once it is gone, as when it is tiled or bufferized.
    Operation *op;
  };

  uint32_t add(RootCause cause) {
    step.found.push_back(std::move(cause));
    return causeCount++;
  }

  /// A pass that looks at all ops replaces what its last run said.
  void askAnew(Kind kind, std::vector<RootCause> causes) {
    llvm::append_range(step.settled, std::exchange(standing[kind], {}));
    for (RootCause &cause : causes)
      standing[kind].push_back(add(std::move(cause)));
  }

  void vectorizerEnded(Operation *op, const VectorizeOptions &options, bool succeeded) override {
    llvm::erase_if(declined[op->getLoc()], [&](const Declined &earlier) {
      bool superseded = earlier.op == op || !earlier.op;
      if (superseded)
        step.settled.push_back(earlier.cause);
      return superseded;
    });
    if (succeeded)
      return;
    Checklist list = vectorizeChecklist(op, options, wording);
    if (list.requirements.empty())
      return;
    RootCause cause = causeFrom(Kind::Vectorize, op, "is not vectorized", std::move(list));
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      cause.loops = isa<linalg::FillOp>(op) ? 0 : structured.getNumLoops();
    declined[op->getLoc()].push_back({add(std::move(cause)), op});
    declinedInDriver.insert(op);
  }

  void transformEnded(Operation *op, const transform::TransformState &state,
                      bool succeeded) override {
    if (!succeeded)
      return;
    matches.transformEnded(op, state, wording);
    auto applied = dyn_cast<transform::ApplyRegisteredPassOp>(op);
    if (!applied || applied.getPassName() != fuseOpsPass)
      return;
    std::vector<RootCause> causes;
    for (Operation *root : state.getPayloadOps(applied.getResult()))
      llvm::append_range(causes, explainUnfusedOps(root, wording));
    askAnew(Kind::FuseElementwise, std::move(causes));
  }

  void driverStarts(Driver) override {
    if (drivers++ == 0)
      declinedInDriver.clear();
  }
  void driverEnded(Driver, Convergence) override { --drivers; }

  void opDestroyed(Operation *op) override {
    absorbed.erase(op);
    // Another pattern of the same set has dealt with it, or it was dead.
    bool dealtWith = declinedInDriver.erase(op) && drivers > 0;
    auto found = declined.find(op->getLoc());
    if (found == declined.end())
      return;
    for (Declined &each : found->second)
      if (each.op == op) {
        each.op = nullptr;
        if (dealtWith)
          step.settled.push_back(each.cause);
      }
  }

  void loopsFused(Operation *source, Operation *target) override {
    if (!absorbed.contains(target))
      return;
    llvm::DenseSet<Operation *> moved = absorbed.lookup(source);
    moved.insert(source);
    absorbed[target].insert_range(moved);
  }

  void buffersAnalyzed(Operation *root, const bufferization::OneShotAnalysisState &state,
                       bool succeeded) override {
    for (RootCause &cause : explainCopies(root, state, !succeeded, wording))
      add(std::move(cause));
  }

  Wording wording;
  StepCauses step;
  EmptyMatches matches;
  uint32_t causeCount = 0;
  std::map<Kind, std::vector<uint32_t>> standing;
  llvm::DenseMap<Location, SmallVector<Declined, 1>> declined;
  llvm::DenseSet<Operation *> declinedInDriver;
  int drivers = 0;
  llvm::DenseSet<uint32_t> refusedLines;
  /// The nests that the running pass was given, each with those that it has taken a slice of.
  llvm::DenseMap<Operation *, llvm::DenseSet<Operation *>> absorbed;
};

/// Whether there is anything left to vectorize, fuse or bufferize.
bool mayHaveCauses(ModuleOp module, ArrayRef<PassSpec> passesLeft) {
  auto isHighLevel = [](Operation *op) {
    return givesTensor(op) || op->getName().getDialectNamespace() == "linalg"
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return std::ranges::count(passesLeft, fuseLoopsPass, &PassSpec::name) > 0 ||
         std::ranges::count(passesLeft, "transform-interpreter", &PassSpec::name) > 0 ||
         module->walk(isHighLevel).wasInterrupted();
}

llvm::Error collect(Replay &replay, ModuleOp module, const CausesRequest &request,
                    const IsolatedLink &link) {
  CauseCollector collector(replay.program().source);
  auto passes = ArrayRef(replay.program().passes).take_front(request.through);
  for (uint32_t step = request.from; step <= passes.size(); ++step) {
    if (!mayHaveCauses(module, passes.drop_front(step - 1)))
      break;
    collector.passStarts(passes[step - 1], module);
    auto sink = [&](const Diagnostic &diagnostic) { collector.diagnosed(diagnostic); };
    bool failed =
        llvm::errorToBool(observe(collector, [&] { return replay.runPass(step, module, sink); }));
    link.send(encode(collector.passEnded(passes[step - 1], module, failed)));
    if (failed)
      break;
  }
  link.finish();
}

/// Leaves out what its own step made good, and counts the copies that tiling makes of one op.
std::vector<RootCause> withoutRepeats(std::vector<RootCause> all) {
  std::vector<RootCause> causes;
  std::map<std::tuple<uint32_t, uint32_t, std::string>, size_t> seen;
  for (RootCause &cause : all) {
    if (cause.settledIn == cause.step)
      continue;
    auto [entry, isNew] =
        seen.try_emplace({cause.step, cause.settledIn, cause.headline()}, causes.size());
    if (isNew)
      causes.push_back(std::move(cause));
    else
      ++causes[entry->second].count;
  }
  std::ranges::stable_sort(causes, {}, [](const RootCause &cause) {
    return std::tuple(cause.step, !cause.fatal, -int64_t{cause.loops});
  });
  return causes;
}

/// Gives each of `ops` that has none yet its line in the printed IR of `step`.
void placeIn(Replay &replay, uint32_t step, ArrayRef<PlacedOp *> ops) {
  if (llvm::all_of(ops, [](PlacedOp *op) { return op->printedLine; }))
    return;
  std::optional<ModuleOp> module = llvm::expectedToOptional(replay.viewAt(step));
  if (!module)
    return;
  PrintedModule printed(*module);
  std::map<std::tuple<std::string, uint32_t, uint32_t>, uint32_t> lines;
  (*module)->walk([&](Operation *op) {
    PlacedOp place = placeOf(op);
    lines.try_emplace({place.op.name, place.op.line, place.column}, printed.lineOf(op));
  });
  for (PlacedOp *op : ops)
    if (auto found = lines.find({op->op.name, op->op.line, op->column});
        !op->printedLine && op->op.line && found != lines.end()) {
      op->step = step;
      op->printedLine = found->second;
    }
}

/// An op is shown as its pass left it, or else as the pass found it.
void placeAll(Replay &replay, std::vector<RootCause> &causes) {
  std::map<uint32_t, std::vector<PlacedOp *>> byStep;
  for (RootCause &cause : causes) {
    uint32_t step = cause.step - (cause.fatal || cause.kind == Kind::Bufferize ? 1 : 0);
    byStep[step].push_back(&cause.subject);
    for (Involved &evidence : cause.evidence)
      byStep[step].push_back(&evidence.where);
  }
  for (const auto &[step, ops] : byStep) {
    placeIn(replay, step, ops);
    if (step > 0)
      placeIn(replay, step - 1, ops);
  }
}

} // namespace

llvm::Expected<CausesRequest::Answer> findCauses(Replay &replay, const CausesRequest &request) {
  // These decisions are no patterns, and so no other program tells of them.
  if (isRecorded(replay))
    return CausesRequest::Answer{};
  if (llvm::Error error = checkCapability(replay, Capability::Reasons))
    return error;
  if (request.from == 0)
    return makeError("step 0 is not a pass");
  if (llvm::Error error = checkHooks(replay, {Sight::Drivers, Sight::Erasures}))
    return CausesRequest::Answer{{}, llvm::toString(std::move(error))};
  if (llvm::Error error = checkDecisionHooks())
    return CausesRequest::Answer{{}, llvm::toString(std::move(error))};
  llvm::Expected<ModuleOp> module = replay.viewAt(request.from - 1);
  if (!module)
    return module.takeError();
  IsolatedResult result = runIsolated(replay.context(), [&](const IsolatedLink &link) {
    return collect(replay, *module, request, link);
  });

  std::vector<RootCause> all;
  for (auto [index, message] : llvm::enumerate(result.messages)) {
    auto step = decode<StepCauses>(message);
    for (RootCause &cause : step.found)
      all.emplace_back(std::move(cause)).step = request.from + index;
    for (uint32_t settled : step.settled)
      if (!all[settled].settledIn)
        all[settled].settledIn = request.from + index;
  }
  CausesRequest::Answer answer{withoutRepeats(std::move(all))};
  if (!std::holds_alternative<Finished>(result.outcome))
    answer.cutShort = llvm::toString(toError(result.outcome, "the replay"));
  placeAll(replay, answer.causes);
  return answer;
}

} // namespace tilescope
