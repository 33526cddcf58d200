#include "core/engine/check/Subject.h"

#include "core/engine/check/Forked.h"
#include "core/engine/check/Interpreting.h"
#include "core/engine/check/Survey.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/execute/Workload.h"
#include "core/numerics/Inputs.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

/// The work to spend on the data sets of one step: in the reference's fuel, and in operations of
/// compiled code.
constexpr double fuelBudget = 60e6, operationBudget = 5e8;

size_t affordableSets(const Experiment &experiment, const DataPlan &plan, double share) {
  double work = experiment.workload.operations, elements = 0;
  for (const Tensor &input : experiment.data.inputs)
    elements += static_cast<double>(input.size());
  // What cannot be counted is taken for an emulated matmul, and moving data takes time too.
  work = work > 0 ? work + 100 * elements : 30 * std::pow(elements, 1.5);
  auto count = static_cast<size_t>(std::min(share * operationBudget / (work + 1), 1e3));
  bool huge = work > 20 * operationBudget;
  return std::clamp(count, huge ? std::min<size_t>(2, plan.size()) : plan.essential(), plan.size());
}

bool holdsOneValue(llvm::ArrayRef<Expectation> expectations, size_t output) {
  std::optional<uint64_t> only;
  for (const Expectation &expectation : expectations) {
    const NamedTensor &values = expectation.plain.outputs[output];
    for (int64_t offset = 0; offset < values.tensor.size(); ++offset) {
      if (!values.certainties.empty() && values.certainties[offset] >= Certainty::Undefined)
        continue;
      uint64_t bits = values.tensor.at(offset) == 0 ? 0 : values.tensor.bitsAt(offset);
      if (only && *only != bits)
        return false;
      only = bits;
    }
  }
  return only.has_value();
}

/// The gravest of the verdicts on each set. A set that shows nothing does not count against the
/// others, but one on which the step could not run does.
Judgement combine(std::vector<Verdict> verdicts, llvm::ArrayRef<Execution> executions,
                  llvm::ArrayRef<Expectation> expectations) {
  auto weight = [&](size_t set) {
    const Verdict &verdict = verdicts[set];
    bool stopped = !executions[set].finished() && !executions[set].problem.empty();
    if (verdict.kind == VerdictKind::NotRun)
      return stopped ? 2 : 0;
    return verdict.kind == VerdictKind::Same ? 1 : 1 + static_cast<int>(verdict.kind);
  };
  size_t gravest = 0;
  for (size_t set = 0; set < verdicts.size(); ++set)
    if (weight(set) > weight(gravest))
      gravest = set;
  Verdict all, result = verdicts[gravest];
  for (const Verdict &verdict : verdicts)
    addEvidence(all, verdict);
  result.hazards = all.hazards;
  result.dataSets = all.dataSets;
  if (!result.differs())
    result.backend = all.backend;
  const std::string &title = expectations[gravest].data.title;
  if (result.differs() && !title.empty())
    result.reason += ", on " + title;
  return {std::move(result), gravest};
}

} // namespace

void addSideEffects(Setup &setup, mlir::ModuleOp input) {
  Signature &signature = setup.experiment.signature;
  if (signature.launch)
    return;
  mlir::FunctionOpInterface entry = findFunction(input, signature.entry);
  signature.globals = readGlobals(entry, setup.target);
  std::vector<External> externals = readExternals(entry, setup.target);
  if (externals.empty())
    return;
  auto findUndefined = [&] {
    std::vector<std::string> names;
    for (const External &external : externals)
      names.push_back(external.name);
    return undefinedAmong(names, setup.settings.sharedLibraries);
  };
  std::vector<std::string> undefined = Forked<std::vector<std::string>>(input, setup, findUndefined)
                                           .result("loading libraries")
                                           .value_or(std::vector<std::string>());
  for (External &external : externals)
    if (llvm::is_contained(undefined, external.name))
      signature.externals.push_back(std::move(external));
}

Subject::Subject(Setup given, ToleranceChoice tolerance)
    : setup(std::move(given)), evidence{setup.experiment.signature.entry}, tolerance(tolerance) {}

std::vector<const DataSet *> Subject::dataOf(llvm::ArrayRef<size_t> sets) const {
  std::vector<const DataSet *> data;
  for (size_t set : sets)
    data.push_back(&expectations[set].data);
  return data;
}

Verdict Subject::establish(mlir::ModuleOp module, const Scope &scope) {
  input = module.clone();
  std::optional<DataHints> hints = scope.hints;
  std::optional<DataPlan> plan;
  if (hints)
    plan.emplace(setup.experiment, *hints, setup.settings.seed, /*watched=*/true);
  Survey found{.obstacle = "the program is too large to interpret"};
  constexpr double leastFuelPerOperation = 3;
  if (leastFuelPerOperation * setup.experiment.workload.operations < scope.share * largestRun)
    found = survey(*input, setup, scope.kept, plan ? &*plan : nullptr,
                   static_cast<int64_t>(scope.share * fuelBudget));
  if (!found.obstacle.empty()) {
    evidence.reference = ReferenceKind::Compiled;
    evidence.restsOn = found.obstacle;
    return scope.mayCompile ? establishCompiled(scope) : Verdict{.reason = found.obstacle};
  }

  expectations = std::move(found.expectations);
  evidence.reference = ReferenceKind::Interpreter;
  evidence.restsOn = llvm::join(found.lowered, ", ");
  evidence.neverRan = std::move(found.neverRan);
  hopeless = expectations.empty();
  if (hopeless)
    return {.reason = found.undefined.empty() ? "the input does not end"
                                              : "the input is undefined: " + found.undefined,
            .backend = BackendId::interpreted()};
  return verdictOnInput();
}

Verdict Subject::establishCompiled(const Scope &scope) {
  if (llvm::Error error = checkSizesFit(setup.experiment))
    return {.reason = llvm::toString(std::move(error))};
  std::vector<DataSet> sets = scope.kept;
  if (std::optional<DataHints> hints = scope.hints) {
    // Only the reference can tell where an op needs its buffers apart.
    hints->mayShare = false;
    DataPlan plan(setup.experiment, *hints, setup.settings.seed, /*watched=*/false);
    for (size_t index = 0; index < affordableSets(setup.experiment, plan, scope.share); ++index)
      sets.push_back(plan.draw(index, 0));
  }
  std::vector<const DataSet *> all;
  for (const DataSet &data : sets)
    all.push_back(&data);
  std::vector<Execution> executions =
      StepExecution(*input, setupForInput(setup), comparingMode, all)
          .finishAll("the run of the input");
  if (const Execution &first = executions.front(); !first.finished()) {
    hopeless = first.ending != Ending::NotRun;
    return {.reason = first.problem, .backend = first.backend, .hazards = first.hazards};
  }
  // The input is not known to be defined on any set but the first.
  auto overruns = [](const Hazard &hazard) { return hazard.corruptsMemory; };
  for (auto [index, data, execution] : llvm::enumerate(sets, executions))
    if (index == 0 || (execution.finished() && llvm::none_of(execution.hazards, overruns)))
      expectations.push_back({std::move(data), std::move(execution)});
  if (holdsNan(expectations.front().plain))
    takeSecondOpinions(llvm::to_vector(llvm::seq(expectations.size())));
  return verdictOnInput();
}

Verdict Subject::verdictOnInput() {
  std::vector<Verdict> verdicts;
  for (const Expectation &each : expectations)
    verdicts.push_back(judge(each.plain, nullptr, each, setup.experiment.workload, tolerance));
  std::vector<Execution> finished(verdicts.size());
  Verdict verdict = combine(std::move(verdicts), finished, expectations).verdict;
  evidence.dataSets = verdict.dataSets;
  const Signature &signature = setup.experiment.signature;
  llvm::ArrayRef<NamedTensor> outputs = expectations.front().plain.outputs;
  for (auto [index, output] : llvm::enumerate(outputs))
    if (!signature.arguments.empty() && !llvm::StringRef(output.name).contains("calls") &&
        holdsOneValue(expectations, index))
      evidence.constantOutputs.push_back(output.name);
  return verdict;
}

bool Subject::interprets(mlir::ModuleOp step) const {
  // A step that is lowered in full needs no pass to run, so its real machine code does.
  return evidence.reference == ReferenceKind::Interpreter && !setup.settings.backend &&
         !isLoweredInFull(step);
}

std::vector<Execution> Subject::interpret(mlir::ModuleOp module, llvm::ArrayRef<size_t> sets,
                                          const reference::Options &options) {
  constexpr int64_t fuel = 20 * largestRun;
  auto work = [&] {
    InterpretedStep step(module, setup);
    std::vector<Execution> executions;
    if (auto interpreter = llvm::expectedToOptional(step.interpreter(options)))
      for (const DataSet *data : dataOf(sets))
        if (executions.emplace_back((*interpreter)->run(*data, fuel)).ending == Ending::TimedOut)
          break;
    return executions;
  };
  std::vector<Execution> executions = Forked<std::vector<Execution>>(module, setup, work)
                                          .result("a second opinion of the reference")
                                          .value_or(std::vector<Execution>());
  executions.resize(sets.size(), {Ending::NotRun});
  return executions;
}

void Subject::takeSecondOpinions(llvm::ArrayRef<size_t> wanted) {
  llvm::SmallVector<size_t> sets;
  for (size_t set : wanted)
    if (consulted.insert(set).second)
      sets.push_back(set);
  if (sets.empty())
    return;
  auto keep = [&](std::vector<Execution> executions, std::optional<Execution> Expectation::*field) {
    for (auto [set, execution] : llvm::zip(sets, executions))
      if (execution.finished())
        expectations[set].*field = std::move(execution);
  };
  if (evidence.reference == ReferenceKind::Interpreter)
    return keep(
        interpret(*input, sets, {.arithmetic = reference::Arithmetic::Exact, .margins = true}),
        &Expectation::exact);

  const char *activity = "a second run of the input";
  StepExecution repeated(*input, setupForInput(setup), {.quick = true, .repeatable = true},
                         dataOf(sets));
  if (setup.experiment.workload.narrowestFloat) {
    Setup wideSetup = setup;
    wideSetup.experiment.signature = widened(setup.experiment.signature);
    wideSetup.settings.backend = {};
    std::deque<DataSet> wideData;
    std::vector<const DataSet *> all;
    for (const DataSet *data : dataOf(sets))
      all.push_back(&wideData.emplace_back(widened(*data)));
    StepExecution wide(*input, wideSetup, comparingMode, all,
                       [](mlir::ModuleOp copy, auto &) { return widenFloats(copy); });
    keep(wide.finishAll(activity), &Expectation::exact);
  }
  keep(repeated.finishAll(activity), &Expectation::repeated);
}

Judgement Subject::verdictOn(mlir::ModuleOp step, std::vector<Execution> executions,
                             bool interpretable) {
  std::vector<Verdict> verdicts(executions.size());
  auto judgeSet = [&](size_t set, const Execution *ideal) {
    verdicts[set] =
        judge(executions[set], ideal, expectations[set], setup.experiment.workload, tolerance);
  };
  auto setsWhere = [&](llvm::function_ref<bool(size_t)> holds) {
    return llvm::filter_to_vector(llvm::seq(executions.size()), holds);
  };
  for (size_t set = 0; set < executions.size(); ++set)
    judgeSet(set, nullptr);

  // Stock passes finish a step that is compiled, so the fault may be theirs and not the step's.
  llvm::SmallVector<size_t> suspect = setsWhere([&](size_t set) {
    return interpretable && !executions[set].interpretation &&
           executions[set].ending != Ending::TimedOut &&
           (verdicts[set].differs() || !executions[set].finished());
  });
  if (!suspect.empty())
    for (auto [set, execution] : llvm::zip(suspect, interpret(step, suspect, {})))
      if (execution.finished() || execution.ending == Ending::Undefined) {
        executions[set] = std::move(execution);
        judgeSet(set, nullptr);
      }

  llvm::SmallVector<size_t> doubtful =
      setsWhere([&](size_t set) { return wantsSecondOpinions(verdicts[set], expectations[set]); });
  takeSecondOpinions(doubtful);
  std::vector<Execution> ideal(doubtful.size(), {Ending::NotRun});
  if (!doubtful.empty() && interpretable)
    ideal =
        interpret(step, doubtful, {.arithmetic = reference::Arithmetic::Ideal, .margins = true});
  for (auto [set, execution] : llvm::zip(doubtful, ideal)) {
    judgeSet(set, nullptr);
    bool differsAlone = verdicts[set].differs();
    if (execution.finished()) {
      judgeSet(set, &execution);
      if (differsAlone && verdicts[set].kind == VerdictKind::Same)
        excusingIdeals[set] = std::move(execution);
    } else if (differsAlone && excusingIdeals.contains(set)) {
      judgeSet(set, &excusingIdeals[set]);
    }
  }
  return combine(std::move(verdicts), executions, expectations);
}

Verdict Subject::verdictOnShown(mlir::ModuleOp step, Execution &shown) {
  Execution interpreted{Ending::NotRun};
  if (interprets(step))
    interpreted = std::move(interpret(step, {0}, {.writers = true}).front());
  if (!interpreted.finished() && interpreted.ending != Ending::Undefined)
    return verdictOn(step, {shown}, /*interpretable=*/false).verdict;

  Verdict byMeaning = verdictOn(step, {interpreted}, /*interpretable=*/true).verdict;
  Verdict compiled = verdictOn(step, {shown}, /*interpretable=*/false).verdict;
  if (byMeaning.differs() && interpreted.finished() && !compiled.differs())
    shown = interpreted;
  for (auto [output, known] : llvm::zip(shown.outputs, interpreted.outputs))
    if (output.tensor.shape == known.tensor.shape)
      output.writers = known.writers;
  shown.writers = interpreted.writers;
  if (byMeaning.differs())
    return byMeaning;
  if (compiled.differs() && byMeaning.kind == VerdictKind::Same)
    compiled.reason += "; by the meaning of its ops the step is right, so a pass that finishes "
                       "lowering it is at fault";
  return compiled;
}

void Subject::keepOnly(size_t set) {
  bool wasConsulted = consulted.contains(set);
  Expectation kept = std::move(expectations[set]);
  expectations.clear();
  expectations.push_back(std::move(kept));
  consulted.clear();
  auto ideal = excusingIdeals.extract(set);
  excusingIdeals.clear();
  if (ideal)
    excusingIdeals[0] = std::move(ideal.mapped());
  if (wasConsulted)
    consulted.insert(0);
}

} // namespace tilescope
