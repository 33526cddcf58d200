#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/Misses.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/numerics/CheckReport.h"
#include "core/numerics/Compare.h"
#include "core/protocol/TraceFile.h"
#include "core/session/queries/EngineComparison.h"
#include "core/session/queries/Keeping.h"
#include "core/session/queries/OwnTool.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/Verdicts.h"
#include "core/text/PipelineMarks.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

void printAsJson(const CheckReport &report, const Progress &progress, const Trace &trace) {
  llvm::json::Array steps;
  for (auto [index, verdict, step] : llvm::enumerate(report.steps, trace.steps))
    steps.push_back(
        jsonObject({{"index", index}, {"name", step.name}, {"ran_on_no_op", ranOnNoOp(step)}},
                   toJson(*verdict)));
  llvm::json::Value child = nullptr;
  if (const std::optional<Culprit> &culprit = report.culprit)
    child = jsonFields(*culprit, {{"step", culprit->verdict.step},
                                  {"earliest", culprit->earliest.value_or(culprit->verdict.step)}});
  std::vector<std::string> unchecked;
  for (const Evidence &evidence : report.unchecked())
    unchecked.push_back(evidence.function);
  printJson(
      jsonObject({{"first_wrong_step", report.firstWrong},
                  {"first_edge_step", report.firstEdge},
                  {"first_wrong_child", child},
                  {"cause", report.cause},
                  {"reference", orNull(!report.reference().empty(), report.reference().str())},
                  {"data_sets", report.dataSets()},
                  {"unchecked", unchecked},
                  {"misses", missesIn(trace)},
                  {"functions", report.evidence},
                  {"stopped", progress.succeeded() ? nullptr : toJson(progress.problem())},
                  {"steps", steps}}));
}

void printStep(const Verdict &verdict, const Trace &trace) {
  size_t width = 0;
  for (const Step &step : trace.steps)
    width = std::max(width, step.name.size());
  Tint tint = verdict.kind == VerdictKind::Same    ? Tint::Green
              : verdict.kind == VerdictKind::Wrong ? Tint::Red
                                                   : Tint::Yellow;
  std::string detail = verdict.sameIrAs
                           ? tinted(Tint::Dim, formatText("the IR of step {0}", *verdict.sameIrAs))
                           : explain(verdict);
  if (ranOnNoOp(trace.steps[verdict.step.index]))
    detail = tinted(Tint::Yellow, "ran on no op");
  std::string line = formatText("{0,3}  {1}  {2}  {3,-11}  {4}", verdict.step.index,
                                llvm::left_justify(trace.steps[verdict.step.index].name, width),
                                tinted(tint, formatText("{0,-7}", verdictName(verdict.kind))),
                                verdict.backend.name, detail);
  llvm::outs() << llvm::StringRef(line).rtrim() << '\n';
  if (!verdict.sameIrAs)
    for (const Hazard &hazard : verdict.hazards)
      if (describe(hazard) != verdict.reason)
        llvm::outs() << "     " << tinted(Tint::Red, "hazard: ") << describe(hazard) << '\n';
}

void printAsText(const CheckReport &report, const Reply<CheckRequest::Answer> &reply,
                 const Trace &trace) {
  for (const std::optional<Verdict> &verdict : report.steps)
    printStep(*verdict, trace);
  llvm::outs() << '\n';
  Conclusion conclusion = conclusionOf(report, reply, trace);
  if (!conclusion.evidence.empty())
    llvm::outs() << tinted(Tint::Dim, conclusion.evidence) << '\n';
  for (const std::string &line : conclusion.lines)
    llvm::outs() << tinted(Tint::Bold, line) << '\n';
}

class CheckCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    input.declareAgainst(flags);
    checking.declareForCheck(flags);
    flags.option("-o,--output", output,
                 "A trace file that gets the steps and the data that failed");
  }

  void print(const CheckReport &report, const Reply<CheckRequest::Answer> &reply,
             const Trace &trace) const {
    llvm::for_each(report.notes, printNote);
    if (std::string advice = adviceOnUnloadedSteps(report, trace); !advice.empty())
      printNote(advice);
    for (const Step &step : trace.steps)
      for (const Diagnostic &diagnostic : step.diagnostics)
        if (warnsOfNoOp(diagnostic))
          printNote(diagnostic.message);
    printMisses(missesIn(trace), trace);
    input.json ? printAsJson(report, reply, trace) : printAsText(report, reply, trace);
    llvm::outs().flush();
  }

  /// The reference can run what a compiler could not, so the verdicts do not show these.
  static void noteUnlowered(Run &run) {
    if (std::vector<OpOrigin> ops = awaitUnlowered(run); !ops.empty())
      printNote("in the last step, " + describeUnlowered(ops.front()));
  }

  llvm::Error save(const CheckReport &report, llvm::function_ref<Trace()> traceToSave,
                   const InputFiles &inputs) const {
    if (!output.empty()) {
      std::string bytes = TraceWriter().finish(traceToSave());
      if (llvm::Error error = writeOutput(output, bytes, inputs))
        return error;
      printNote(formatText("saved the steps{0} in {1}",
                           report.failing ? " and the data that failed" : "", output));
    }
    return checking.saveArguments(report.failing ? &*report.failing : nullptr, inputs);
  }

  ExitStatus statusOf(const CheckReport &report) const {
    std::optional<uint32_t> first = report.firstFinding();
    if (report.hasHazards() || (first && report.steps[*first]->kind >= checking.leastFinding()))
      return ExitStatus::Finding;
    return report.decided() ? ExitStatus::Clean : ExitStatus::Undecided;
  }

  llvm::Expected<ExitStatus> execute() override {
    if (output == "-" || output == "/dev/stdout")
      return makeError("the verdicts go to stdout, so -o needs a file");
    if (llvm::Error error = checking.settle(input))
      return error;
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    const Trace &trace = run->trace();
    CheckRequest request = checkRequest(*run, checking.settings);
    InputFiles inputs = filesReadBy(*run, request.settings);
    if (llvm::Error error = checkNotAnInput(output, inputs))
      return error;

    Provenance provenance = output.empty() ? Provenance() : provenanceOf(*run, checking.settings);

    // No other check is asked for, so this reply outlasts the polls.
    const Reply<CheckRequest::Answer> &reply = run->ask(request);
    bool interrupted = input.progressLine.waitInterruptibly(
        *run, [&] { return run->ask(request).done(); },
        [&] { return checkProgress(request, reply); });
    auto faults = [&] {
      return llvm::joinErrors(pipelineFault(trace, trace.steps.size() - 1), reply.error());
    };
    if (!reply.succeeded() && reply.answers.empty() && !interrupted)
      return faults();

    CheckReport report(reply.answers, trace, /*complete=*/true);
    if (!interrupted)
      noteUnlowered(*run);
    print(report, reply, trace);
    auto traceToSave = [&] {
      Trace saved = withCheck(*run, checking.settings, report, reply, provenance);
      if (std::string missing = interrupted ? "" : awaitEvents(*run, saved); !missing.empty())
        printNote(missing);
      return saved;
    };
    if (llvm::Error error = save(report, traceToSave, inputs))
      return error;
    if (interrupted)
      return ExitStatus::Interrupted;
    if (llvm::Error error = faults())
      return error;
    return statusOf(report);
  }

  InputFlags input;
  ExecutionFlags checking;
  std::string output;
};

CommandRegistration<CheckCommand>
    registration("check", "Run the steps, and name the first that changes the results");

} // namespace
} // namespace tilescope
