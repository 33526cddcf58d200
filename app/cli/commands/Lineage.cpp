// The commands about single ops: `lineage` and `lowerings`.
#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/protocol/requests/LineageRequest.h"
#include "core/text/structure/TextStep.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

/// Names an op of a step by a line of the user's file or of the printed IR.
class OpCommand : public Command {
protected:
  explicit OpCommand(std::string defaultStep) : stepName(std::move(defaultStep)) {}

  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("--line", line, "The first op that comes from this line of the file");
    flags.option("--printed-line", printedLine, "The op on this line of the step's IR");
  }

  llvm::Expected<ExitStatus> execute() override {
    bool lastGood = stepName == "last" && stopsAtFault();
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, lastGood ? "last" : "0");
    if (!opened)
      return opened.takeError();
    uint32_t step = opened->step.index;
    if (lastGood)
      step = std::min(step, opened->run.trace().lastGoodStep());
    if (line) {
      llvm::Expected<std::vector<OpOrigin>> ops = opened->run.answerTo(OriginsRequest{step});
      if (!ops)
        return ops.takeError();
      // A line of another language has its constants in front of the op that it is about.
      if (!opened->run.trace().program.has(Capability::Lineage))
        std::ranges::stable_sort(*ops, {}, &OpOrigin::isConstant);
      auto found = llvm::find_if(*ops, [&](const OpOrigin &op) { return op.op.line == line; });
      if (found == ops->end())
        return makeError("step {0} has no op from line {1}", step, line);
      printedLine = found->printedLine;
    }
    if (llvm::Error error = report(opened->run, step))
      return error;
    return ExitStatus::Clean;
  }

  virtual llvm::Error report(Run &run, uint32_t step) = 0;
  /// Whether `last` means the last step with valid IR, which takes a whole run to find.
  virtual bool stopsAtFault() const { return false; }

  InputFlags input;
  std::string stepName;
  uint32_t line = 0, printedLine = 0;
};

/// An op is not gone from a step that a log does not show, or shows as LLVM IR.
bool lacksMlir(const Trace &trace, size_t index) {
  const std::shared_ptr<const Snapshot> &ir = trace.steps[index].ir;
  return !trace.program.has(Capability::Passes) && (!ir || isLlvmIr(ir->text()));
}

class LineageCommand : public OpCommand {
public:
  LineageCommand() : OpCommand("0") {}

private:
  llvm::Error report(Run &run, uint32_t step) override {
    if (!printedLine)
      return listOrigins(run, step);
    llvm::Expected<LineageRequest::Answer> life = run.answerTo(LineageRequest{step, printedLine});
    if (!life)
      return life.takeError();
    llvm::json::Array steps;
    std::string previous;
    for (auto [index, relatives] : llvm::enumerate(*life)) {
      const std::string &pass = run.trace().steps[index].name;
      steps.push_back(jsonObject({{"index", index}, {"name", pass}, {"ops", relatives}}));

      std::vector<std::string> groups;
      for (const RelativeGroup &group : groupByName(relatives))
        groups.push_back(group.text());
      std::string summary = llvm::join(groups, ", ");
      if (!input.json && !lacksMlir(run.trace(), index) &&
          summary != std::exchange(previous, summary))
        llvm::outs() << formatText("{0,4}  {1}\n        {2}\n", index, tinted(Tint::Bold, pass),
                                   summary.empty() ? "gone" : summary);
    }
    if (input.json)
      printJson(llvm::json::Object{{"steps", std::move(steps)}});
    return llvm::Error::success();
  }

  llvm::Error listOrigins(Run &run, uint32_t step) {
    llvm::Expected<std::vector<OpOrigin>> origins = run.answerTo(OriginsRequest{step});
    if (!origins)
      return origins.takeError();
    llvm::json::Array ops;
    for (const OpOrigin &op : *origins) {
      bool known = !op.origin.name.empty();
      if (!input.json)
        llvm::outs() << formatText("{0,6}  {1,-32} {2}{3}\n", op.printedLine, op.op.name,
                                   known ? "from " + op.origin.text() : "",
                                   op.guess ? ", a guess" : "");
      else
        ops.push_back(
            jsonFields(op, {{"origin", orNull(known, op.origin.name)}, {"line", op.origin.line}}));
    }
    if (input.json)
      printJson(llvm::json::Object{{"ops", std::move(ops)}});
    return llvm::Error::success();
  }
};

class LoweringsCommand : public OpCommand {
public:
  LoweringsCommand() : OpCommand("last") {}

private:
  bool stopsAtFault() const override { return true; }

  llvm::Error report(Run &run, uint32_t step) override {
    if (!printedLine)
      return makeError("name an op with --line or --printed-line");
    const auto &reply = run.await(LoweringsRequest{step, printedLine});
    if (llvm::Error error = reply.error())
      return error;
    if (input.json) {
      printJson(jsonObject({{"passes", reply.answers}}));
      return llvm::Error::success();
    }
    for (const auto &[pass, becomes, alone] : reply.answers)
      llvm::outs() << tinted(Tint::Bold, pass) << (becomes.empty() ? " removes it" : " -> ")
                   << llvm::join(becomes, ", ")
                   << (alone ? " (but fails on other ops of this step)" : "") << "\n";
    if (reply.answers.empty())
      llvm::outs() << "No registered pass lowers this op as it stands.\n";
    return llvm::Error::success();
  }
};

CommandRegistration<LineageCommand> lineage("lineage",
                                            "Show what an op came from and what it became");
CommandRegistration<LoweringsCommand>
    lowerings("lowerings", "List the lowering passes that would rewrite an op");

} // namespace
} // namespace tilescope
