#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/ReportGatherer.h"
#include "viz/report/ReportPage.h"

namespace tilescope {
namespace {

class ReportCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    input.declareAgainst(flags);
    checking.declareForCheck(flags);
    flags.option("-o,--output", output, "The HTML file to write; - is stdout", /*required=*/true);
    flags.flag("--no-check", noCheck, "Run no code, and leave the verdicts out");
    flags.flag("--check", forceCheck,
               "Run the steps for their verdicts even if the IR calls foreign functions");
  }

  std::string whyUnchecked(const Trace &trace) const {
    if (noCheck)
      return "The steps were not run.";
    if (!forceCheck && mayReachOutside(trace))
      return "The steps were not run, as their code could call any function; --check runs them.";
    return "";
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    const Trace &trace = run->trace();
    if (llvm::Error error = checking.settle(input))
      return error;
    CheckRequest check = checkRequest(*run, checking.settings);
    std::string why = whyUnchecked(trace);
    ReportGatherer gatherer(*run, why.empty() ? std::optional(check) : std::nullopt, why);
    run->waitUntil([&] { return gatherer.advance(); });

    const Report &report = gatherer.report();
    InputFiles inputs = filesReadBy(*run, check.settings);
    if (llvm::Error error = writeOutput(output, viz::reportPage(trace, report), inputs))
      return error;
    if (llvm::Error error =
            checking.saveArguments(report.failure ? &report.failure->failing : nullptr, inputs))
      return error;
    bool finding = report.firstFinding(trace, checking.leastFinding()).has_value();
    if (!report.evidence.empty())
      printNote(report.evidence);
    llvm::for_each(report.conclusion, printNote);
    if (report.lit)
      printNote(report.lit->headline);
    if (input.json && output != "-")
      printJson(
          jsonObject({{"path", output}, {"steps", trace.steps.size()}, {"finding", finding}}));
    if (finding)
      return ExitStatus::Finding;
    if (llvm::Error stopped = why.empty() ? run->await(check).error() : llvm::Error::success())
      return stopped;
    return report.undecided ? ExitStatus::Undecided : ExitStatus::Clean;
  }

  InputFlags input;
  ExecutionFlags checking;
  std::string output;
  bool noCheck = false, forceCheck = false;
};

CommandRegistration<ReportCommand>
    registration("report",
                 "Write the steps, with diffs, reasons, layouts and verdicts, as one HTML file");

} // namespace
} // namespace tilescope
