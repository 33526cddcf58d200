#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/Reasons.h"

namespace tilescope {
namespace {

class WhyCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("--line", line, "Only the ops from this line of the file");
    flags.option("--printed-line", printedLine, "Only the op on this line of the step's IR");
    flags.flag("--all", all, "List every op and every attempt, also those without a reason");
  }

  llvm::Expected<ExitStatus> execute() override {
    // About the input, it asks what all the passes will try.
    llvm::Expected<RunAtStep> opened =
        openAtStep(input, stepName, stepName == "0" ? "last" : stepName);
    if (!opened)
      return opened.takeError();
    Run &run = opened->run;
    const Trace &trace = run.trace();
    if (printedLine && !opened->step.children.empty())
      return makeError("--printed-line needs a whole step, and {0} is within one", stepName);
    uint32_t step = stepReached(trace, opened->step.index);
    WhyRequest request = whyRequest(trace, step);
    request.line = line;
    request.printedLine = printedLine;

    FaultRequest::Answer fault;
    if (step > 0)
      if (llvm::Error error = run.answerTo(FaultRequest::about(trace, step)).moveInto(fault))
        return error;
    llvm::Expected<WhyRequest::Answer> ops = run.answerTo(request);
    // A line that gave no op may be one of the step's printed IR.
    if (ops && ops->empty() && request.line) {
      std::swap(request.line, request.printedLine);
      ops = run.answerTo(request);
      if (ops && (ops->empty() || ops->front().printedLine != request.printedLine))
        return makeError("there is no op on line {0}", request.printedLine);
    }
    if (!ops)
      return ops.takeError();

    std::string stopped = llvm::toString(pipelineFault(trace, step));
    if (input.json)
      printAsJson(*ops, fault, step, stopped);
    else
      printAsText(trace, *ops, fault, stopped);
    return trace.steps[step].broke() ? ExitStatus::Finding : ExitStatus::Clean;
  }

  static void printAsJson(const std::vector<TriedOp> &ops, const FaultRequest::Answer &fault,
                          uint32_t step, llvm::StringRef stopped) {
    bool hasFault = !stopped.empty() || !fault.explanation.empty();
    llvm::json::Object described = jsonFields(fault, {{"step", step}, {"message", stopped}});
    printJson(jsonObject({{"ops", ops}, {"fault", orNull(hasFault, described)}}));
  }

  void printAttempts(const Trace &trace, llvm::ArrayRef<Attempt> attempts, size_t limit) const {
    for (const Attempt &attempt : attempts.take_front(limit))
      llvm::outs() << formatText(
          "  {0}  {1}\n    {2}\n", tinted(Tint::Cyan, attempt.pattern),
          tinted(Tint::Dim, attempt.when(trace)),
          tinted(attempt.reason.empty() ? Tint::Dim : Tint::Plain, attempt.outcome()));
    if (attempts.size() > limit)
      llvm::outs() << tinted(Tint::Dim, formatText("  and {0} more\n", attempts.size() - limit));
  }

  void printAsText(const Trace &trace, llvm::ArrayRef<TriedOp> ops,
                   const FaultRequest::Answer &fault, llvm::StringRef stopped) const {
    bool everything = all || line || printedLine;
    size_t opLimit = everything ? ops.size() : 12, attemptLimit = everything ? SIZE_MAX : 4;
    if (!stopped.empty())
      llvm::outs() << tinted(Tint::Red, stopped.split("\nnote: see current operation").first)
                   << "\n";
    if (!fault.explanation.empty()) {
      llvm::outs() << tinted(Tint::Bold, fault.explanation) << "\n";
      printAttempts(trace, fault.attempts, SIZE_MAX);
      llvm::outs() << "\n";
    }
    for (const TriedOp &op : ops.take_front(opLimit)) {
      llvm::outs() << tinted(Tint::Bold, op.op.text())
                   << tinted(Tint::Dim,
                             formatText("  step {0}, printed line {1}\n", op.step, op.printedLine));
      printAttempts(trace, op.attempts, attemptLimit);
      if (op.attempts.empty())
        llvm::outs() << "  no pattern was tried on it\n";
      for (const std::string &requirement : op.unmet)
        llvm::outs() << "  " << tinted(Tint::Yellow, "unmet: ") << requirement << "\n";
    }
    if (ops.size() > opLimit)
      llvm::outs() << formatText("and {0} more ops; --line L picks some, and --all lists them\n",
                                 ops.size() - opLimit);
    if (ops.empty() && fault.explanation.empty())
      llvm::outs() << "No pattern was tried on any op that stayed. --line L asks about the op on a "
                      "line of the input, and --step N about an earlier step.\n";
  }

  InputFlags input;
  std::string stepName = "last";
  uint32_t line = 0, printedLine = 0;
  bool all = false;
};

CommandRegistration<WhyCommand>
    registration("why", "Say why patterns did not fire on the ops that stayed");

} // namespace
} // namespace tilescope
