#include "core/engine/check/Checking.h"

#include "core/engine/PrintedModule.h"
#include "core/engine/check/Judge.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Moment.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/xxhash.h"

#include <deque>

namespace tilescope {
namespace {

constexpr size_t entryLimit = 16;

/// Runs all steps with one entry and one vector length, a step on each core.
class Checker {
public:
  Checker(Progress<CheckRequest> progress, Replay &replay, const CheckRequest &request, Setup setup,
          bool oneOfSeveral)
      : progress(progress), replay(replay), request(request), setup(std::move(setup)),
        oneOfSeveral(oneOfSeveral) {}

  /// Returns the first wrong step.
  std::optional<uint32_t> checkSteps() {
    size_t cores =
        std::max(llvm::hardware_concurrency().compute_thread_count() / setup.target.threads, 1U);
    while (verdicts.size() <= request.through) {
      std::vector<StepExecution *> running;
      for (Pending &each : pending)
        if (each.run && !each.run->ended())
          running.push_back(each.run.get());
      uint32_t next = verdicts.size() + pending.size();
      if (running.size() < cores && pending.size() < 8 * cores && next <= request.through)
        start(next);
      else if (!pending.front().run || pending.front().run->ended())
        settleFirst();
      else
        StepExecution::awaitAny(running, "the run of " + replay.stepTitle(verdicts.size()));
    }
    auto wrong = llvm::find_if(verdicts,
                               [](const Verdict &each) { return each.kind == VerdictKind::Wrong; });
    return wrong == verdicts.end() ? std::nullopt : std::optional(wrong->step.index);
  }

  /// Finds the child of a wrong step after which the results are first wrong.
  void narrow(uint32_t step) {
    if (!replay.program().has(Capability::Rewrites) || verdicts[step - 1].kind != VerdictKind::Same)
      return;
    std::optional<InsideRequest::Answer> inside =
        llvm::expectedToOptional(listChildren(replay, {step}));
    std::optional<Culprit> culprit;
    for (std::vector<uint32_t> parent; inside; parent = culprit->verdict.step.children) {
      std::vector<const Child *> children;
      for (const Child &child : inside->children)
        if (!child.undone && llvm::ArrayRef(child.path).drop_back() == llvm::ArrayRef(parent))
          children.push_back(&child);
      std::optional<Culprit> found = bisect(step, children);
      if (!found)
        break;
      culprit = std::move(found);
      if (culprit->earliest)
        break;
    }
    if (culprit)
      progress(*culprit);
  }

private:
  struct Pending {
    std::unique_ptr<StepExecution> run;
    std::optional<uint32_t> sameIrAs;
    /// Why there is no run.
    std::string problem;
    /// Kept while there is no judge, since this step may become the reference.
    mlir::OwningOpRef<mlir::ModuleOp> module;
  };

  void start(uint32_t step) {
    Pending &entry = pending.emplace_back();
    if (!hopeless.empty())
      return;
    llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step);
    if (!module) {
      entry.problem = llvm::toString(module.takeError());
      return;
    }
    // A schedule never runs, so steps that differ only in theirs are the same program.
    mlir::OwningOpRef<mlir::ModuleOp> payload = module->clone();
    eraseSchedules(*payload);
    uint64_t fingerprint = llvm::xxh3_64bits(printIr(*payload));
    if (auto [earlier, isNew] = stepsByIr.try_emplace(fingerprint, step); !isNew) {
      entry.sameIrAs = earlier->second;
      return;
    }
    entry.run = stepsByIr.size() == 1
                    ? std::make_unique<StepExecution>(*payload, setupForInput(setup), comparingMode)
                    : std::make_unique<StepExecution>(*payload, setup, comparingMode);
    if (!judge)
      entry.module = std::move(payload);
  }

  /// The verdict on a step that ends while no earlier one has run.
  Verdict seekReference(Pending &entry, const Execution &execution, uint32_t step) {
    if (!execution.finished()) {
      if (execution.ending != Ending::NotRun)
        hopeless = formatText("{0} gave no results to compare with", replay.stepTitle(step));
      return {
          .reason = execution.problem, .backend = execution.backend, .hazards = execution.hazards};
    }
    Verdict verdict =
        judge.emplace(*entry.module, execution, setup, request.tolerance).verdictOn(execution);
    if (step > 0 && verdict.kind == VerdictKind::Same) {
      verdict.kind = VerdictKind::NotRun;
      verdict.reason = "it is the first step that runs, so later ones are compared with it";
    }
    return verdict;
  }

  void settleFirst() {
    Pending &entry = pending.front();
    uint32_t step = verdicts.size();
    Verdict verdict{.reason = hopeless.empty() ? entry.problem : hopeless};
    if (entry.sameIrAs) {
      verdict = verdicts[*entry.sameIrAs];
      verdict.sameIrAs = entry.sameIrAs;
    } else if (entry.run && hopeless.empty()) {
      Execution execution = entry.run->finish("");
      verdict = judge ? verdictOn(execution) : seekReference(entry, execution, step);
    }
    label(verdict, {step});
    progress(verdict);
    verdicts.push_back(std::move(verdict));
    pending.pop_front();
    if (!hopeless.empty())
      for (Pending &later : pending)
        later.run.reset();
  }

  Verdict verdictOn(const Execution &execution) {
    Verdict verdict = judge->verdictOn(execution);
    // The steps after one that never ends mostly do not end either, and need not each wait in full.
    constexpr double patienceSeconds = 10;
    if (execution.ending == Ending::TimedOut && verdict.kind == VerdictKind::Wrong)
      setup.settings.timeoutSeconds = std::min(setup.settings.timeoutSeconds, patienceSeconds);
    return verdict;
  }

  void label(Verdict &verdict, StepRef step) const {
    verdict.step = std::move(step);
    for (Comparison &comparison : verdict.comparisons)
      comparison.elements = std::vector<ElementVerdict>();
    if (oneOfSeveral) {
      verdict.entry = setup.experiment.signature.entry;
      verdict.svlBits = request.lengths.size() > 1 ? setup.target.svlBits : 0;
    }
  }

  Verdict verdictAt(const StepRef &moment) {
    std::optional<mlir::OwningOpRef<mlir::ModuleOp>> module =
        llvm::expectedToOptional(moduleAt(replay, moment));
    Verdict verdict;
    if (module)
      verdict = verdictOn(
          StepExecution(**module, setup, comparingMode).finish("the run of step " + moment.text()));
    label(verdict, moment);
    return verdict;
  }

  /// Halves the children that may be at fault, going round those whose IR does not run.
  std::optional<Culprit> bisect(uint32_t step, llvm::ArrayRef<const Child *> children) {
    constexpr int failureLimit = 12;
    std::optional<Culprit> culprit;
    auto open = llvm::to_vector(llvm::seq(children.size()));
    size_t firstSuspect = 0, found = 0;
    for (int failures = 0; !open.empty() && failures < failureLimit;) {
      // After a failure, the next try is somewhere else: such stretches tend to be long.
      constexpr std::array<double, 6> places{0.5, 0.999, 0.25, 0.75, 0, 0.6};
      auto *tried =
          open.begin() + static_cast<size_t>(open.size() * places[failures % places.size()]);
      const Child &child = *children[*tried];
      Verdict verdict = verdictAt({step, child.path});
      if (verdict.kind == VerdictKind::Wrong) {
        culprit = Culprit{std::move(verdict), child.name, child.op.line};
        found = *tried;
        open.erase(tried, open.end());
      } else if (verdict.kind == VerdictKind::Same) {
        firstSuspect = *tried + 1;
        open.erase(open.begin(), tried + 1);
      } else {
        open.erase(tried);
        ++failures;
      }
    }
    if (culprit && firstSuspect < found)
      culprit->earliest = StepRef{step, children[firstSuspect]->path};
    // A pass can also change the IR between its rewrites, and then no child is to blame.
    if (culprit && !culprit->earliest &&
        verdictAt(culprit->verdict.step.before()).kind == VerdictKind::Wrong)
      return std::nullopt;
    return culprit;
  }

  Progress<CheckRequest> progress;
  Replay &replay;
  const CheckRequest &request;
  Setup setup;
  bool oneOfSeveral;
  std::optional<Judge> judge;
  /// Why no further step is worth running, or empty.
  std::string hopeless;
  std::map<uint64_t, uint32_t> stepsByIr;
  std::vector<Verdict> verdicts;
  /// The steps that follow those in `verdicts`.
  std::deque<Pending> pending;
};

/// The entries to try. A function whose arguments cannot be made is left out where others remain.
llvm::Expected<std::vector<std::string>>
entriesFor(const ExecutionSettings &settings, Replay &replay, Progress<CheckRequest> progress) {
  llvm::Expected<uint32_t> first = firstLoadableStep(replay);
  if (!first)
    return first.takeError();
  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(*first));
  std::vector<std::string> all = entryCandidates(input), entries;
  if (!settings.entry.empty() || all.size() < 2)
    return std::vector{settings.entry};
  size_t limit = settings.inputs.empty() ? entryLimit : 1;
  for (const std::string &name : llvm::ArrayRef(all).take_front(limit)) {
    if (llvm::Error error = readSignature(input, name, replay.program().target).takeError())
      progress(formatText("@{0} is not checked: {1}", name, llvm::toString(std::move(error))));
    else
      entries.push_back(name);
  }
  if (all.size() > limit)
    progress(
        formatText("only the first {0} of {1} functions that nothing calls can be checked at once",
                   limit, all.size()));
  return entries.empty() ? std::vector{all.front()} : entries;
}

} // namespace

llvm::Error checkSteps(Replay &replay, const CheckRequest &request,
                       Progress<CheckRequest> progress) {
  llvm::Expected<std::vector<std::string>> entries = entriesFor(request.settings, replay, progress);
  if (!entries)
    return entries.takeError();
  Target target = replay.program().target;
  std::vector<uint32_t> lengths =
      request.lengths.empty() ? std::vector{target.svlBits} : request.lengths;

  std::unique_ptr<Checker> gravest;
  uint32_t firstWrong = 0;
  ExecutionSettings settings = request.settings;
  for (const std::string &entry : *entries) {
    for (uint32_t length : lengths) {
      settings.entry = entry;
      target.svlBits = length;
      llvm::Expected<Setup> setup = makeSetup(replay, settings, target, request.through);
      if (!setup)
        return setup.takeError();
      for (const std::string &note : setup->experiment.notes)
        progress(note);
      auto checker = std::make_unique<Checker>(progress, replay, request, std::move(*setup),
                                               entries->size() * lengths.size() > 1);
      if (std::optional<uint32_t> wrong = checker->checkSteps();
          wrong && (!gravest || *wrong < firstWrong))
        std::tie(gravest, firstWrong) = std::pair(std::move(checker), *wrong);
    }
  }
  if (gravest && request.narrow)
    gravest->narrow(firstWrong);
  return llvm::Error::success();
}

} // namespace tilescope
