#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/Terminal.h"
#include "core/numerics/CheckReport.h"
#include "core/numerics/Compare.h"
#include "core/session/queries/Verdicts.h"
#include "core/text/PipelineMarks.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

void printAsJson(const CheckReport &report, const Trace &trace) {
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
                  {"functions", report.evidence},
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
  llvm::outs() << tinted(Tint::Dim, report.evidenceLine()) << '\n';
  for (const std::string &line : conclusionOf(report, reply, trace).lines)
    llvm::outs() << tinted(Tint::Bold, line) << '\n';
}

class CheckCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    checking.declareForCheck(flags);
    flags.option("--allow", allowed, "A verdict that does not make the exit status 1: edge");
  }

  llvm::Expected<ExitStatus> execute() override {
    if (!allowed.empty() && allowed != verdictName(VerdictKind::Edge))
      return makeError("--allow takes edge, not '{0}'", allowed);
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    if (llvm::Error error = checking.settle(input))
      return error;
    const Trace &trace = run->trace();
    const Reply<CheckRequest::Answer> &reply = run->await(checkRequest(*run, checking.settings));
    llvm::Error fault = pipelineFault(trace, trace.steps.size() - 1);
    if (!reply.succeeded() && reply.answers.empty())
      return llvm::joinErrors(std::move(fault), reply.error());

    CheckReport report(reply.answers, trace, /*complete=*/true);
    llvm::for_each(report.notes, printNote);
    for (const Step &step : trace.steps)
      for (const Diagnostic &diagnostic : step.diagnostics)
        if (warnsOfNoOp(diagnostic))
          printNote(diagnostic.message);
    input.json ? printAsJson(report, trace) : printAsText(report, reply, trace);
    llvm::outs().flush();
    if (llvm::Error error = llvm::joinErrors(std::move(fault), reply.error()))
      return error;
    if (report.firstWrong || report.hasHazards() || (report.firstEdge && allowed.empty()))
      return ExitStatus::Finding;
    return report.decided() ? ExitStatus::Clean : ExitStatus::Undecided;
  }

  InputFlags input;
  ExecutionFlags checking;
  std::string allowed;
};

CommandRegistration<CheckCommand>
    registration("check", "Run the steps, and name the first that changes the results");

} // namespace
} // namespace tilescope
