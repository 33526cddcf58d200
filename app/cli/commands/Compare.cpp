#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/EngineComparison.h"

namespace tilescope {
namespace {

/// The older engine comes first.
using Sides = std::array<CheckedRun, 2>;

std::array<std::optional<uint32_t>, 2> stepsOf(const StepPair &pair) {
  return {pair.left, pair.right};
}

/// A step's verdict, or its status where it has no IR to judge.
llvm::StringRef outcomeOf(const CheckedRun &side, uint32_t step) {
  StepStatus status = side.trace.steps[step].status;
  return status == StepStatus::Ok ? verdictName(side.check.steps[step]->kind) : statusName(status);
}

std::string passOf(const Sides &sides, const StepPair &pair) {
  std::string left = pair.left ? sides[0].trace.steps[*pair.left].name : "";
  std::string right = pair.right ? sides[1].trace.steps[*pair.right].name : "";
  if (left.empty() || right.empty() || left == right)
    return left.empty() ? right : left;
  return left + " / " + right;
}

std::optional<size_t> firstDifference(llvm::ArrayRef<StepPair> pairs) {
  const StepPair *first = llvm::find_if(pairs, std::mem_fn(&StepPair::differs));
  return first == pairs.end() ? std::nullopt : std::optional<size_t>(first - pairs.begin());
}

void printAsJson(const Sides &sides, llvm::ArrayRef<StepPair> pairs,
                 const EngineComparison &comparison) {
  llvm::json::Array rows;
  for (const StepPair &pair : pairs) {
    llvm::json::Array steps, outcomes;
    for (auto [side, step] : llvm::zip(sides, stepsOf(pair))) {
      steps.push_back(toJson(step));
      outcomes.push_back(step ? llvm::json::Value(outcomeOf(side, *step)) : nullptr);
    }
    rows.push_back(llvm::json::Object{{"name", passOf(sides, pair)},
                                      {"steps", std::move(steps)},
                                      {"outcomes", std::move(outcomes)},
                                      {"same_ir", !pair.differs}});
  }
  printJson(jsonObject({{"mlir", std::vector{sides[0].trace.mlir, sides[1].trace.mlir}},
                        {"rows", rows},
                        {"first_different_ir", firstDifference(pairs)},
                        {"first_different_result", comparison.parting},
                        {"decided", comparison.decided},
                        {"conclusion", comparison.mark.explanation}}));
}

void printAsText(const Sides &sides, llvm::ArrayRef<StepPair> pairs,
                 const EngineComparison &comparison) {
  size_t width = 4;
  for (const StepPair &pair : pairs)
    width = std::max(width, passOf(sides, pair).size());
  auto printRow = [&](Tint tint, llvm::StringRef pass, llvm::StringRef ir,
                      const std::array<std::string, 2> &cells) {
    std::string row = formatText("{0}  {1,-7}  {2,-13}  {3}", llvm::left_justify(pass, width), ir,
                                 cells[0], cells[1]);
    llvm::outs() << tinted(tint, llvm::StringRef(row).rtrim()) << '\n';
  };
  printRow(
      Tint::Bold, "pass", "IR",
      {formatText("MLIR {0}", sides[0].trace.mlir), formatText("MLIR {0}", sides[1].trace.mlir)});
  for (auto [row, pair] : llvm::enumerate(pairs)) {
    std::array<std::string, 2> cells;
    for (auto [cell, side, step] : llvm::zip(cells, sides, stepsOf(pair)))
      cell = step ? formatText("{0,2} {1}", *step, outcomeOf(side, *step)) : "";
    printRow(row == comparison.parting ? Tint::Red : Tint::Plain, passOf(sides, pair),
             pair.differs ? "differs" : "equal", cells);
  }
  llvm::outs() << '\n';
  for (const CheckedRun &side : sides)
    llvm::outs() << tinted(
        Tint::Dim, formatText("MLIR {0}: {1}\n", side.trace.mlir, side.check.evidenceLine()));
  if (std::optional<size_t> row = firstDifference(pairs))
    llvm::outs() << "The IR first differs at " << passOf(sides, pairs[*row]) << ".\n";
  llvm::outs() << tinted(Tint::Bold, comparison.mark.explanation) << '\n';
}

class CompareCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    checking.declareForFindings(flags);
  }

  llvm::Expected<Run &> openTwin(const Run &run) {
    llvm::Expected<OpenOptions> options = onOtherEngine(run, run.options());
    if (!options)
      return options.takeError();
    if (llvm::Error error = twins.open(*options))
      return error;
    Run &twin = *twins.run();
    twin.watchWaits(input.progressLine);
    twin.waitUntil([&] { return twin.feed().done(); });
    if (twin.feed().refusal() || !twin.trace().program.has(Capability::Passes))
      return makeError(
          "only MLIR {0} can run this; on MLIR {1}, {2}", run.trace().mlir, twin.trace().mlir,
          twin.feed().refusal() ? *twin.feed().refusal() : twin.trace().choice.notes.back());
    return twin;
  }

  llvm::Expected<ExitStatus> execute() override {
    if (llvm::Error error = checking.settle(input))
      return error;
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    llvm::Expected<Run &> twin = openTwin(*run);
    if (!twin)
      return twin.takeError();
    std::array<Run *, 2> runs{&*run, &*twin};
    std::ranges::sort(runs, {}, [](const Run *each) { return each->trace().mlir; });

    checking.settings.narrow = false;
    std::vector<CheckReport> reports;
    for (Run *each : runs) {
      const auto &reply = each->await(checkRequest(*each, checking.settings));
      if (!reply.succeeded())
        return makeError("on MLIR {0}, {1}", each->trace().mlir, reply.problem());
      reports.emplace_back(reply.answers, each->trace(), /*complete=*/true);
    }
    Sides sides{{{runs[0]->trace(), reports[0]}, {runs[1]->trace(), reports[1]}}};
    EngineComparison comparison = compareEngines(sides[0], sides[1]);
    (input.json ? printAsJson : printAsText)(sides, compareRuns(sides[0].trace, sides[1].trace),
                                             comparison);
    if (!comparison.decided)
      return ExitStatus::Undecided;
    return comparison.mark.tone == Tone::Good ? ExitStatus::Clean : ExitStatus::Finding;
  }

  InputFlags input;
  ExecutionFlags checking;
  Session twins;
};

CommandRegistration<CompareCommand>
    registration("compare", "Check one pipeline on MLIR 22 and 23, and say where they part");

} // namespace
} // namespace tilescope
