#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/OwnTool.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/WhyOutline.h"

namespace tilescope {
namespace {

using Causes = llvm::ArrayRef<const RootCause *>;

llvm::json::Value causeAsJson(const RootCause &cause) {
  constexpr std::array kinds{"vectorize", "fuse-elementwise", "fuse-loops", "bufferize", "match"};
  return jsonFields(
      cause, {{"kind", kinds[static_cast<size_t>(cause.kind)]}, {"message", cause.headline()}});
}

void printCause(const Trace &trace, const RootCause &cause, bool inFull) {
  llvm::outs() << tinted(Tint::Bold, cause.headline()) << "\n";
  if (!cause.fix.empty())
    llvm::outs() << "  " << tinted(Tint::Green, "fix: ") << cause.fix << "\n";
  for (const Requirement &each : inFull ? cause.checklist : std::vector<Requirement>())
    llvm::outs() << (each.met ? tinted(Tint::Green, "  ✓ ") : tinted(Tint::Red, "  ✗ "))
                 << (each.met || each.fix == cause.fix ? each.actual : each.sentence()) << "\n";
  if (inFull && cause.checklist.empty())
    for (const Involved &each : cause.evidence) {
      llvm::outs() << formatText("  {0} {1}\n", each.where.op.text(), each.role);
      if (!each.excerpt.empty())
        llvm::outs() << "    " << tinted(Tint::Cyan, each.excerpt) << "\n";
    }
  llvm::outs() << tinted(
      Tint::Dim, formatText("  step {0} ({1}){2}\n\n", cause.step, trace.steps[cause.step].name,
                            cause.count > 1 ? formatText(", {0} such ops", cause.count) : ""));
}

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

    // It takes the longest, and the other two run meanwhile.
    run.ask(request);
    FaultRequest::Answer fault;
    if (step > 0)
      if (llvm::Error error = run.answerTo(FaultRequest::about(trace, step)).moveInto(fault))
        return error;
    llvm::Expected<CausesRequest::Answer> found = run.answerTo(causesRequest(trace, step));
    if (!found)
      return found.takeError();
    llvm::Expected<WhyRequest::Answer> ops = run.answerTo(request);
    // A line that gave no op may be one of the step's printed IR.
    if (ops && ops->empty() && request.line) {
      std::swap(request.line, request.printedLine);
      ops = run.answerTo(request);
      if (ops && (ops->empty() || ops->front().printedLine != request.printedLine))
        return makeError("there is no op on printed line {0}", request.printedLine);
    }
    if (!ops)
      return ops.takeError();

    if (!found->cutShort.empty())
      printNote("some causes may be missing: " + found->cutShort);
    uint32_t sourceLine = request.printedLine && !ops->empty() ? ops->front().op.line : line;
    std::vector<const RootCause *> causes = causesAt(*found, step, sourceLine);

    if (std::string unheard = explainUnheardReasons(trace); !unheard.empty())
      printNote(unheard);

    std::string stopped = llvm::toString(pipelineFault(trace, step));
    if (input.json)
      printAsJson(causes, *ops, fault, step, stopped);
    else
      printAsText(trace, step, causes, *ops, fault, stopped);
    return trace.steps[step].broke() ? ExitStatus::Finding : ExitStatus::Clean;
  }

  static void printAsJson(Causes causes, const std::vector<TriedOp> &ops,
                          const FaultRequest::Answer &fault, uint32_t step,
                          llvm::StringRef stopped) {
    bool hasFault = !stopped.empty() || !fault.explanation.empty();
    llvm::json::Object described = jsonFields(fault, {{"step", step}, {"message", stopped}});
    llvm::json::Array listed;
    for (const RootCause *cause : causes)
      listed.push_back(causeAsJson(*cause));
    printJson(jsonObject(
        {{"causes", std::move(listed)}, {"ops", ops}, {"fault", orNull(hasFault, described)}}));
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

  bool everything() const { return all || line || printedLine; }

  void printCauses(const Trace &trace, Causes causes) const {
    size_t inFull = everything() ? SIZE_MAX : 2, listed = everything() ? SIZE_MAX : 6;
    for (auto [index, cause] : llvm::enumerate(causes.take_front(listed)))
      printCause(trace, *cause, index < inFull);
    if (causes.size() > listed)
      llvm::outs() << formatText(
          "and {0} more causes; --line L picks some, and --all lists them\n\n",
          causes.size() - listed);
  }

  void printOps(const Trace &trace, const OpOutline &outline) const {
    size_t opLimit = everything() ? SIZE_MAX : 12, attemptLimit = everything() ? SIZE_MAX : 4;
    for (auto [op, count] : llvm::ArrayRef(outline.groups).take_front(opLimit)) {
      std::string others = count > 1 ? formatText(", and {0} like it", count - 1) : "";
      std::string place = op->printedLine ? formatText(", printed line {0}", op->printedLine) : "";
      llvm::outs() << tinted(Tint::Bold, op->op.text())
                   << tinted(Tint::Dim, formatText("  step {0}{1}{2}\n", op->step, place, others));
      printAttempts(trace, op->attempts, attemptLimit);
      if (op->attempts.empty())
        llvm::outs() << "  no pattern was tried on it\n";
      for (const std::string &requirement : op->unmet)
        llvm::outs() << "  " << tinted(Tint::Yellow, "unmet: ") << requirement << "\n";
    }
    if (outline.groups.size() > opLimit)
      llvm::outs() << formatText("and {0} more ops; --line L picks some, and --all lists them\n",
                                 outline.groups.size() - opLimit);
    else if (outline.bystanders)
      llvm::outs() << tinted(Tint::Dim, formatText("left out: {0}; --all lists them\n",
                                                   describeBystanders(outline.bystanders)));
  }

  void printAsText(const Trace &trace, uint32_t step, Causes causes, llvm::ArrayRef<TriedOp> ops,
                   const FaultRequest::Answer &fault, llvm::StringRef stopped) const {
    OpOutline outline;
    if (everything())
      for (const TriedOp &op : ops)
        outline.groups.push_back({&op});
    else
      outline = outlineOps(ops, causes, step);

    bool fatal = !causes.empty() && causes.front()->fatal;
    if (fatal) {
      printCauses(trace, causes);
    } else if (!fault.explanation.empty()) {
      llvm::outs() << tinted(Tint::Bold, fault.explanation) << "\n";
      printAttempts(trace, fault.attempts, SIZE_MAX);
      llvm::outs() << "\n";
    }
    if (!stopped.empty())
      llvm::outs() << tinted(Tint::Red, stopped.split("\nnote: see current operation").first)
                   << "\n\n";
    if (!fatal && !outline.beforeCauses)
      printCauses(trace, causes);
    printOps(trace, outline);
    if (outline.beforeCauses) {
      llvm::outs() << "\n";
      printCauses(trace, causes);
    }
    if (ops.empty() && causes.empty() && fault.explanation.empty())
      llvm::outs() << "No pattern was tried on any op that stayed. --line L asks about the op on a "
                      "line of the input, and --step N about an earlier step.\n";
  }

  InputFlags input;
  std::string stepName = "last";
  uint32_t line = 0, printedLine = 0;
  bool all = false;
};

CommandRegistration<WhyCommand>
    registration("why", "Say why ops were not rewritten, vectorized or fused, or were copied");

} // namespace
} // namespace tilescope
