#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/LitTests.h"
#include "core/session/queries/Reasons.h"
#include "core/text/PipelineMarks.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

/// What the workers can add to a trace that has ended.
struct Findings {
  /// For the step that broke.
  std::string fault;
  std::vector<OpOrigin> unlowered;
  std::optional<LitVerdict> lit;
};

Findings lookCloser(Run &run) {
  Findings findings;
  if (std::optional<FaultRequest> request = faultRequest(run))
    if (const auto *fault = run.await(*request).answer())
      findings.fault = fault->explanation;
  findings.unlowered = awaitUnlowered(run);
  if (LitJudge judge; const LitVerdict *verdict = judge.await(run))
    findings.lit = *verdict;
  return findings;
}

llvm::json::Value stepsJson(const Trace &trace, const Findings &findings) {
  llvm::json::Array steps, unlowered;
  for (auto [index, step] : llvm::enumerate(trace.steps)) {
    std::string pass = index ? trace.program.passes[index - 1].text() : "";
    llvm::json::Object fields =
        jsonFields(step, {{"index", index}, {"pass", pass}, {"ran_on_no_op", ranOnNoOp(step)}});
    if (step.broke())
      fields["fault"] = toJson(findings.fault);
    steps.push_back(std::move(fields));
  }
  for (const OpOrigin &op : findings.unlowered)
    unlowered.push_back(jsonFields(op, {{"origin", op.origin.name}}));
  llvm::json::Value lit = nullptr;
  if (findings.lit)
    lit = jsonFields(*findings.lit, {{"verdict", statusName(findings.lit->status)}});
  return jsonFields(
      trace.choice,
      {{"mlir", trace.mlir}, {"steps", steps}, {"unlowered", unlowered}, {"lit", lit}});
}

/// A pass may dump the IR by itself, half way. Each such dump becomes its title.
std::string withDumpsFolded(llvm::StringRef output) {
  std::string folded;
  while (!output.empty()) {
    llvm::StringRef line;
    std::tie(line, output) = output.split('\n');
    size_t end = line.starts_with("// -----//") && line.contains("IR Dump") ? output.find("\n}")
                                                                            : llvm::StringRef::npos;
    if (end == llvm::StringRef::npos) {
      folded += (line + "\n").str();
      continue;
    }
    folded += formatText("note: {0} ({1} lines, which --json has)\n", line.trim("/- "),
                         output.take_front(end).count('\n') + 2);
    output = output.substr(end + 1).split('\n').second.ltrim('\n');
  }
  return folded;
}

void printDetails(const Step &step, llvm::StringRef fault) {
  std::string details;
  for (const Diagnostic &diagnostic : step.diagnostics)
    details += render(diagnostic) + "\n";
  if (step.broke() && !fault.empty())
    details += fault.str() + "\n";
  details += withDumpsFolded(step.output);
  if (!details.empty())
    for (llvm::StringRef line : llvm::split(llvm::StringRef(details).rtrim(), '\n'))
      llvm::outs() << "        " << line << "\n";
}

void printUnlowered(llvm::ArrayRef<OpOrigin> ops) {
  constexpr size_t listed = 10;
  if (!ops.empty())
    llvm::outs() << tinted(Tint::Yellow, formatText("\nleft unlowered: {0}\n", ops.size()));
  for (const OpOrigin &op : ops.take_front(listed))
    llvm::outs() << formatText("  printed line {0}: {1}{2}\n", op.printedLine, op.op.name,
                               op.origin.name.empty() ? "" : ", from " + op.origin.text());
  if (ops.size() > listed)
    llvm::outs() << "  ...\n";
}

void printTable(const Trace &trace, const Findings &findings) {
  size_t nameWidth = 4;
  for (const Step &step : trace.steps)
    nameWidth = std::max(nameWidth, step.name.size());
  auto row = [&](auto index, llvm::StringRef name, auto ops, auto change, auto time, auto status) {
    return formatText("{0,4}  {1}{2}  {3,7} {4,7} {5,10}  {6}", index, name,
                      std::string(nameWidth - name.size(), ' '), ops, change, time, status);
  };
  llvm::outs() << tinted(Tint::Bold, row("step", "pass", "ops", "change", "time", "status"))
               << "\n";

  for (auto [index, step] : llvm::enumerate(trace.steps)) {
    std::string change;
    if (step.changed && index > 0 && trace.steps[index - 1].ir) {
      auto delta = static_cast<int64_t>(step.ops - trace.steps[index - 1].ops);
      change = formatText("{0}{1}", delta < 0 ? "" : "+", delta);
    }
    bool idle = index > 0 && step.status == StepStatus::Ok && step.ir && !step.changed;
    llvm::StringRef status = ranOnNoOp(step)           ? "ran on no op"
                             : idle                    ? "unchanged"
                             : step.failedAsExpected() ? "failed, as expected"
                                                       : statusName(step.status);
    Tint tint = step.broke() ? Tint::Red : idle || !step.ir ? Tint::Dim : Tint::Plain;
    llvm::outs() << tinted(tint,
                           row(index, step.name, step.ops ? std::to_string(step.ops) : "", change,
                               step.seconds > 0 ? formatText("{0:f1} ms", step.seconds * 1e3) : "",
                               status))
                 << "\n";
    printDetails(step, findings.fault);
  }
  printUnlowered(findings.unlowered);
}

void printLit(const LitVerdict &verdict, const Run &run) {
  Tint tint = verdict.status == LitStatus::Failed   ? Tint::Red
              : verdict.status == LitStatus::Passed ? Tint::Green
                                                    : Tint::Yellow;
  llvm::outs() << "\n" << tinted(tint, headlineOf(verdict, run)) << "\n" << detailOf(verdict);
}

llvm::Expected<ExitStatus> statusOf(const std::optional<LitVerdict> &verdict) {
  if (!verdict)
    return makeError("--lit needs a RUN line that leads to FileCheck");
  if (verdict->status == LitStatus::NotChecked)
    return ExitStatus::Undecided;
  return verdict->status == LitStatus::Failed ? ExitStatus::Finding : ExitStatus::Clean;
}

class StepsCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.flag("--lit", exitsAsLit, "Take the exit status from the RUN line's verdict");
  }

  /// A lit test may well be about an input that does not load.
  llvm::Expected<Run &> open() {
    llvm::Expected<Run &> run = input.open("last");
    LitJudge judge;
    const LitVerdict *verdict = !run && input.run() ? judge.await(*input.run()) : nullptr;
    if (verdict && exitsAsLit) {
      printNote(llvm::toString(run.takeError()));
      return *input.run();
    }
    if (verdict)
      printNote(headlineOf(*verdict, *input.run()));
    return run;
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = open();
    if (!run)
      return run.takeError();
    const Trace &trace = run->trace();
    Findings findings = lookCloser(*run);
    if (input.json)
      printJson(stepsJson(trace, findings));
    else
      printTable(trace, findings);
    if (findings.lit && !input.json)
      printLit(*findings.lit, *run);
    if (exitsAsLit)
      return statusOf(findings.lit);
    bool broke = llvm::any_of(
        trace.steps, [](const Step &step) { return step.broke() && !step.failedAsExpected(); });
    return broke ? ExitStatus::Finding : ExitStatus::Clean;
  }

  InputFlags input;
  bool exitsAsLit = false;
};

CommandRegistration<StepsCommand> registration("steps", "List each pass with what it changed");

} // namespace
} // namespace tilescope
