#include "core/engine/check/StepCheck.h"

#include "core/engine/check/Interpreting.h"

namespace tilescope {

/// Goes on while the step takes no more than a few times the input's work, or than a compile.
static StepCheck::Interpreted interpretAffordably(const Subject &subject, mlir::ModuleOp module) {
  constexpr double slack = 3, worthACompile = 100e6;
  InterpretedStep step(module, subject.setup);
  auto interpreter = llvm::expectedToOptional(step.interpreter({}));
  if (!interpreter)
    return {};
  auto workOn = [](const Expectation &each) {
    return static_cast<double>(each.plain.interpretation->fuel);
  };
  double inputWork = llvm::sum_of(llvm::map_range(subject.expectations, workOn));
  double allowance = std::max(slack * inputWork, worthACompile), spent = 0, covered = 0;

  StepCheck::Interpreted result{true};
  bool complete = true;
  for (const Expectation &expectation : subject.expectations) {
    Execution &execution = result.executions.emplace_back(Execution{Ending::NotRun});
    double ratio = covered > 0 ? spent / covered : 0;
    // Where a compile is due anyway, only the sets that cost little are worth the reference's time.
    double limit = ratio * inputWork > allowance ? allowance / 4 : allowance;
    if (spent + ratio * workOn(expectation) > limit && ratio * workOn(expectation) > limit / 100) {
      complete = false;
      continue;
    }
    Execution made = (*interpreter)->run(expectation.data, static_cast<int64_t>(allowance));
    spent += static_cast<double>(made.interpretation->fuel);
    covered += workOn(expectation);
    if (made.finished() || made.ending == Ending::Undefined)
      execution = std::move(made);
    complete &= execution.finished();
  }
  if (complete)
    result.neverRan = step.neverRan(**interpreter);
  return result;
}

StepCheck::StepCheck(Subject &subject, mlir::ModuleOp step) : subject(subject), step(step) {
  if (subject.interprets(step))
    interpreting.emplace(step, subject.setup, [&] { return interpretAffordably(subject, step); });
  else
    compileTheRest();
}

void StepCheck::compileTheRest() {
  interpreted.executions.resize(subject.expectations.size(), {Ending::NotRun});
  for (auto [set, expectation, execution] :
       llvm::enumerate(subject.expectations, interpreted.executions)) {
    // Compiled code could only repeat a finding, or crash on it.
    if (execution.ending == Ending::Undefined && expectation.data.ordinary)
      return;
    // Hardware may flush denormals.
    if (execution.ending == Ending::NotRun && !expectation.data.denormals)
      compiledSets.push_back(set);
  }
  // A crash loses the sets after it, and on ordinary data it would be the graver finding.
  llvm::stable_sort(compiledSets, [&](size_t a, size_t b) {
    return subject.expectations[a].data.ordinary > subject.expectations[b].data.ordinary;
  });
  std::vector<const DataSet *> sets;
  for (size_t set : compiledSets)
    sets.push_back(&subject.expectations[set].data);
  if (!sets.empty())
    compiling.emplace(step, subject.setup, comparingMode, sets);
}

StepExecution *StepCheck::running() {
  if (interpreting && interpreting->ended()) {
    interpreted = interpreting->result("").value_or(Interpreted());
    interpreting.reset();
    compileTheRest();
  }
  if (interpreting)
    return &*interpreting;
  return compiling && !compiling->ended() ? &*compiling : nullptr;
}

Judgement StepCheck::judgement(llvm::StringRef activity) {
  while (StepExecution *next = running())
    StepExecution::awaitAny(next, activity);
  if (compiling)
    for (auto [set, execution] : llvm::zip(compiledSets, compiling->finishAll(activity)))
      interpreted.executions[set] = std::move(execution);
  Judgement result =
      subject.verdictOn(step, std::move(interpreted.executions), interpreted.possible);
  result.verdict.neverRan = std::move(interpreted.neverRan);
  return result;
}

} // namespace tilescope
