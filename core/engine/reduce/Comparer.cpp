#include "core/engine/reduce/Comparer.h"

#include "core/engine/check/Interpreting.h"
#include "core/engine/check/StepCheck.h"
#include "core/engine/execute/Entry.h"

namespace tilescope {

bool holdsUndefined(const Execution &execution) {
  auto isUndefined = [](Certainty certainty) { return certainty >= Certainty::Undefined; };
  auto isUndefinedNumber = [&](const PrintedNumber &each) { return isUndefined(each.certainty); };
  if (execution.interpretation &&
      llvm::any_of(execution.interpretation->numbers, isUndefinedNumber))
    return true;
  return llvm::any_of(execution.outputs, [&](const NamedTensor &output) {
    return llvm::any_of(output.certainties, isUndefined);
  });
}

/// Check compiles a step on the data that the reference cannot finish. After an edit that is mostly
/// an endless loop, so it is done only where no data is left.
static Judgement judgeQuickly(Subject &subject, mlir::ModuleOp after) {
  constexpr int64_t leastFuel = 5'000'000, slack = 20;
  InterpretedStep step(after, subject.setup);
  std::vector<Execution> executions;
  if (subject.interprets(after))
    if (auto interpreter = llvm::expectedToOptional(step.interpreter({})))
      for (const Expectation &each : subject.expectations)
        executions.push_back(
            (*interpreter)->run(each.data, leastFuel + slack * each.plain.interpretation->fuel));
  auto ended = [](const Execution &each) {
    return each.finished() || each.ending == Ending::Undefined;
  };
  if (llvm::none_of(executions, ended))
    return StepCheck(subject, after).judgement("");
  return subject.verdictOn(after, std::move(executions), /*interpretable=*/true);
}

llvm::Expected<std::unique_ptr<Comparer>> Comparer::create(Engine &engine, CheckRequest request,
                                                           const Target &target) {
  llvm::Expected<std::unique_ptr<mlir::MLIRContext>> context = engine.makeContext();
  if (!context)
    return context.takeError();
  // The user's inputs fit only the whole program, and the failing data stands in for them.
  request.settings.inputs.clear();
  request.settings.entry.clear();
  request.settings.against.reset();
  request.lengths.clear();
  request.through = 1;
  std::unique_ptr<Comparer> comparer(new Comparer(std::move(request)));
  Program pair{.passes = {{}}, .target = target, .capabilities = {}};
  if (llvm::Error error =
          Replay::load(std::move(*context), pair, *comparer).moveInto(comparer->replay))
    return error;
  return comparer;
}

void Comparer::survey(const Trial &trial, bool mayCompile,
                      llvm::function_ref<bool(Subject &)> visit) {
  // A finding that needs more data than this to show is kept by the data that it came with.
  constexpr double effort = 0.1;
  texts = {trial.before, trial.after};
  std::optional<mlir::OwningOpRef<mlir::ModuleOp>> before =
      llvm::expectedToOptional(replay->copyAt(0));
  if (!before)
    return;
  eraseSchedules(**before);
  request.settings.timeoutSeconds = trial.timeoutSeconds;
  request.mainEntry = trial.data ? trial.data->entry : "";
  request.kept = trial.data ? std::vector{*trial.data} : std::vector<FailingData>();
  std::optional<Roster> roster = llvm::expectedToOptional(makeRoster(*replay, **before, request));
  if (!roster)
    return;
  for (Candidate &candidate : roster->candidates) {
    Subject::Scope &scope = candidate.scope;
    scope.mayCompile = mayCompile;
    constexpr double smallWork = 1e6;
    if (!mayCompile || candidate.subject.setup.experiment.workload.operations < smallWork)
      scope.share *= effort;
    if (trial.onlyThis)
      scope.hints.reset();
    if (trial.onlyThis && scope.kept.empty())
      continue;
    candidate.subject.establish(**before, scope);
    if (visit(candidate.subject))
      return;
  }
}

std::optional<Witness> Comparer::findWitness(const Trial &trial,
                                             llvm::function_ref<bool(const Verdict &)> wanted) {
  std::optional<Witness> witness;
  survey(trial, /*mayCompile=*/true, [&](Subject &subject) {
    auto after = llvm::expectedToOptional(replay->copyAt(1));
    if (!after || subject.expectations.empty())
      return false;
    eraseSchedules(**after);
    auto [verdict, set] = judgeQuickly(subject, **after);
    // A reason says on which data set it was found, which the data of a reduction no longer is.
    std::string &title = subject.expectations[set].data.title;
    if (!title.empty())
      verdict.reason =
          llvm::StringRef(verdict.reason).rsplit(", on " + std::exchange(title, "")).first;
    if (!wanted(verdict))
      return false;
    Expectation &expectation = subject.expectations[set];
    const Signature &signature = subject.setup.experiment.signature;
    witness = {{signature.entry, target().svlBits, std::move(expectation.data)},
               signature,
               std::move(expectation.plain),
               std::move(verdict)};
    return true;
  });
  return witness;
}

bool Comparer::isUndefined(const std::string &text) {
  constexpr double patienceSeconds = 10;
  bool found = false;
  survey({text, text, std::nullopt, false, patienceSeconds}, /*mayCompile=*/false,
         [&](Subject &subject) {
           auto isSpoiled = [](const Expectation &each) { return holdsUndefined(each.plain); };
           bool ran = subject.evidence.reference == ReferenceKind::Interpreter;
           return found = ran && llvm::all_of(subject.expectations, isSpoiled);
         });
  return found;
}

} // namespace tilescope
