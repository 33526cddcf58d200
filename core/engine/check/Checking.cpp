#include "core/engine/check/Checking.h"

#include "core/engine/PrintedModule.h"
#include "core/engine/check/Departure.h"
#include "core/engine/check/Narrowing.h"
#include "core/engine/check/Roster.h"
#include "core/engine/check/StepCheck.h"
#include "core/engine/check/Threshold.h"
#include "core/engine/execute/Entry.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/xxhash.h"

namespace tilescope {
namespace {

/// A schedule never runs, so steps that differ only in theirs are the same program.
mlir::OwningOpRef<mlir::ModuleOp> payloadOf(mlir::ModuleOp module) {
  mlir::OwningOpRef<mlir::ModuleOp> payload = module.clone();
  eraseSchedules(*payload);
  return payload;
}

/// Runs each function of each step, one on each core, and gives the steps' verdicts in order.
class Checker {
public:
  Checker(Replay &replay, const CheckRequest &request, Roster roster,
          Progress<CheckRequest> progress)
      : replay(replay), request(request), roster(std::move(roster)), progress(progress),
        verdicts(request.through + 1) {}

  /// Holds all steps to another program than the first of them.
  void holdTo(mlir::ModuleOp other) {
    for (Candidate &candidate : roster.candidates)
      if (establish(candidate, other); candidate.subject.expectations.empty())
        candidate.subject.hopeless = true;
  }

  void checkSteps() {
    for (const Evidence &evidence : roster.leftOut)
      progress(evidence);
    // Each step of a whole model takes seconds. The steps in between run once a later one differs.
    constexpr uint32_t modelStride = 3;
    checkRange(0, request.through, roster.holdsModel && !request.everyStep ? modelStride : 1);
    if (!finding)
      return;
    uint32_t found = finding->judgement.verdict.step.index, first = found;
    while (first > 0 && passedOver.contains(first - 1))
      --first;
    if (first < found)
      checkRange(first, found - 1, 1);
  }

  /// Of each `every` steps that change the IR one runs, and so does the last.
  void checkRange(uint32_t first, uint32_t end, uint32_t every) {
    settled = first;
    last = end;
    stride = every;
    size_t cores = std::max(
        llvm::hardware_concurrency().compute_thread_count() / replay.program().target.threads, 1U);
    while (settled <= last) {
      std::vector<StepExecution *> running;
      for (Pending &step : pending)
        for (Task &task : step.tasks)
          if (StepExecution *execution = task.check ? task.check->running() : nullptr)
            running.push_back(execution);
      if (running.size() < cores && startNext(8 * cores))
        continue;
      if (!settleFirst() && !running.empty())
        StepExecution::awaitAny(running, activity());
    }
  }

  /// Says more of the first step that is wrong, or else of the first that is on the edge.
  void explainFinding() {
    if (!finding)
      return;
    Subject &subject = finding->candidate->subject;
    const Verdict &verdict = finding->judgement.verdict;
    uint32_t step = verdict.step.index;
    subject.keepOnly(finding->judgement.set);
    const DataSet &data = subject.expectations.front().data;
    progress(FailingData{subject.evidence.function, subject.setup.target.svlBits, data});

    bool soundBefore = step > 0 && verdicts[step - 1].kind != VerdictKind::NotRun;
    // With its schedules, so that lines count as they are shown.
    mlir::OwningOpRef<mlir::ModuleOp> after = llvm::cantFail(replay.viewAt(step)).clone();
    mlir::OwningOpRef<mlir::ModuleOp> before =
        payloadOf(soundBefore ? llvm::cantFail(replay.viewAt(step - 1)) : subject.inputModule());
    Forked<std::optional<Cause>> search(*after, subject.setup, [&] {
      return findDeparture(*before, *after, subject.setup, data, verdict);
    });
    if (request.narrow && soundBefore && replay.program().has(Capability::Rewrites))
      if (std::optional<Culprit> culprit = findCulprit(replay, subject, step, verdict.kind))
        progress(*culprit);
    if (std::optional<Cause> cause =
            search.result("the search for the op at fault").value_or(std::nullopt)) {
      cause->step = step;
      progress(*cause);
    }
  }

private:
  /// One function of one step.
  struct Task {
    std::unique_ptr<StepCheck> check;
    Judgement judgement;
  };
  struct Pending {
    mlir::OwningOpRef<mlir::ModuleOp> module;
    std::optional<uint32_t> sameIrAs;
    /// Why it has no module.
    std::string problem;
    /// For the candidates in order, as far as they have started.
    std::deque<Task> tasks;
  };
  struct Finding {
    Candidate *candidate;
    Judgement judgement;
  };

  std::string activity() const { return formatText("the check of {0}", replay.stepTitle(settled)); }
  bool hasTasksLeft(const Pending &step) const {
    return step.module && step.tasks.size() < roster.candidates.size();
  }

  Verdict establish(Candidate &candidate, mlir::ModuleOp input) {
    Subject &subject = candidate.subject;
    Verdict verdict = subject.establish(input, candidate.scope);
    subject.hopeless |= candidate.optional;
    subject.evidence.problem = verdict.kind == VerdictKind::Same ? "" : verdict.reason;
    if (!candidate.optional || subject.evidence.problem.empty())
      progress(subject.evidence);
    return verdict;
  }

  void startTask(Pending &pendingStep, uint32_t step) {
    Candidate &candidate = roster.candidates[pendingStep.tasks.size()];
    Subject &subject = candidate.subject;
    Task &task = pendingStep.tasks.emplace_back();
    Verdict &verdict = task.judgement.verdict;
    if (!subject.expectations.empty()) {
      task.check = std::make_unique<StepCheck>(subject, *pendingStep.module);
    } else if (subject.hopeless) {
      verdict.reason = "the input gave no results to compare with";
    } else {
      bool isInput = stepsByIr.size() == 1 && step == 0;
      verdict = establish(candidate, *pendingStep.module);
      if (!isInput && verdict.kind == VerdictKind::Same) {
        verdict.kind = VerdictKind::NotRun;
        verdict.reason = "it is the first step that runs, so later ones are compared with it";
      }
    }
  }

  /// False where there is nothing to start, or `lead` steps are already waiting.
  bool startNext(size_t lead) {
    uint32_t step = settled + pending.size();
    if (!pending.empty() && hasTasksLeft(pending.back())) {
      startTask(pending.back(), step - 1);
      return true;
    }
    if (step > last || pending.size() >= lead)
      return false;
    Pending &next = pending.emplace_back();
    llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step);
    if (!module) {
      next.problem = llvm::toString(module.takeError());
      return true;
    }
    mlir::OwningOpRef<mlir::ModuleOp> payload = payloadOf(*module);
    uint64_t fingerprint = llvm::xxh3_64bits(printIr(*payload));
    bool isDue = seenIr.insert(fingerprint).second && (seenIr.size() - 1) % stride == 0;
    if (auto earlier = stepsByIr.find(fingerprint); earlier != stepsByIr.end()) {
      next.sameIrAs = earlier->second;
    } else if (isDue || stride == 1 || step == last) {
      stepsByIr[fingerprint] = step;
      next.module = std::move(payload);
    } else {
      passedOver.insert(step);
      next.problem =
          "in a whole model, only every third change runs until one differs; --every-step runs all";
    }
    return true;
  }

  void conclude(Task &task, Subject &subject, mlir::ModuleOp module) {
    task.judgement = std::exchange(task.check, nullptr)->judgement(activity());
    Verdict &verdict = task.judgement.verdict;
    // The steps after one that never ends mostly do not end either, and need not each wait in full.
    constexpr double patienceSeconds = 10;
    if (verdict.differs() && verdict.comparisons.empty())
      subject.setup.settings.timeoutSeconds =
          std::min(subject.setup.settings.timeoutSeconds, patienceSeconds);
    if (verdict.kind != VerdictKind::Edge || subject.expectations[task.judgement.set].data.ordinary)
      return;
    Forked<std::string> search(module, subject.setup, [&] {
      return findThreshold(subject.inputModule(), module, subject, task.judgement);
    });
    if (std::string threshold = search.result(activity()).value_or(""); !threshold.empty())
      verdict.reason = threshold + ": " + verdict.reason;
  }

  /// The gravest verdict of the step's functions, with the hazards and the evidence of all.
  Verdict verdictOf(Pending &step) {
    std::optional<Finding> gravest;
    Verdict all;
    for (auto [task, candidate] : llvm::zip(step.tasks, roster.candidates)) {
      Verdict &verdict = task.judgement.verdict;
      if (candidate.optional && !verdict.differs())
        continue;
      verdict.step = {settled};
      if (roster.candidates.size() + roster.leftOut.size() > 1) {
        verdict.entry = candidate.subject.evidence.function;
        verdict.svlBits = request.lengths.size() > 1 ? candidate.subject.setup.target.svlBits : 0;
      }
      addEvidence(all, verdict);
      if (!gravest || verdict.kind > gravest->judgement.verdict.kind)
        gravest = {&candidate, task.judgement};
    }
    Verdict verdict = gravest->judgement.verdict;
    auto rank = [](const Verdict &each) { return std::pair(each.kind, -int64_t(each.step.index)); };
    if (verdict.differs() && (!finding || rank(verdict) > rank(finding->judgement.verdict)))
      finding = gravest;
    verdict.hazards = all.hazards;
    verdict.dataSets = all.dataSets;
    verdict.neverRan = all.neverRan;
    if (!verdict.differs())
      verdict.backend = all.backend;
    if (verdict.kind == VerdictKind::Same && !roster.leftOut.empty()) {
      verdict.kind = VerdictKind::NotRun;
      verdict.entry = roster.leftOut.front().function;
      verdict.reason = "it is left out, and the other functions are the same";
    }
    for (Comparison &comparison : verdict.comparisons)
      comparison.elements = std::vector<ElementVerdict>();
    return verdict;
  }

  /// False where the first step is still running.
  bool settleFirst() {
    Pending &step = pending.front();
    bool done = !hasTasksLeft(step);
    for (auto [task, candidate] : llvm::zip(step.tasks, roster.candidates)) {
      if (task.check && !task.check->running())
        conclude(task, candidate.subject, *step.module);
      done &= !task.check;
    }
    if (!done)
      return false;
    Verdict verdict{.reason = step.problem};
    if (step.module)
      verdict = verdictOf(step);
    else if (step.sameIrAs)
      verdict = verdicts[*step.sameIrAs];
    verdict.sameIrAs = step.sameIrAs;
    verdict.step = {settled};
    progress(verdict);
    verdicts[settled++] = std::move(verdict);
    pending.pop_front();
    return true;
  }

  Replay &replay;
  const CheckRequest &request;
  Roster roster;
  Progress<CheckRequest> progress;
  std::map<uint64_t, uint32_t> stepsByIr;
  std::set<uint64_t> seenIr;
  std::set<uint32_t> passedOver;
  std::vector<Verdict> verdicts;
  /// Of the range being checked: the first step without a verdict, and the last of all.
  uint32_t settled = 0, last = 0, stride = 1;
  /// The steps from `settled` on.
  std::deque<Pending> pending;
  std::optional<Finding> finding;
};

} // namespace

llvm::Error checkSteps(Replay &replay, const CheckRequest &request,
                       Progress<CheckRequest> progress) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> input = loadInput(replay, request.settings);
  if (!input)
    return input.takeError();
  eraseSchedules(**input);
  llvm::Expected<Roster> roster = makeRoster(replay, **input, request);
  if (!roster)
    return roster.takeError();
  for (const Candidate &candidate : roster->candidates)
    if (candidate.subject.setup.experiment.signature.launch)
      progress(candidate.subject.setup.experiment.notes.back());

  Checker checker(replay, request, std::move(*roster), progress);
  if (request.settings.against)
    checker.holdTo(**input);
  checker.checkSteps();
  checker.explainFinding();
  return llvm::Error::success();
}

} // namespace tilescope
