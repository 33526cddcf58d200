#include "app/cli/Command.h"
#include "app/cli/OutputFile.h"
#include "app/cli/RunFlags.h"
#include "app/cli/Terminal.h"
#include "core/session/ReportGatherer.h"
#include "viz/report/ReportPage.h"

namespace tilescope {
namespace {

class ReportCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    running.declare(flags);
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
    CheckRequest check{.tolerance = running.tolerance};
    if (llvm::Error error = running.settingsFor(input, *run).moveInto(check.settings))
      return error;
    std::string why = whyUnchecked(trace);
    ReportGatherer gatherer(*run, why.empty() ? std::optional(check) : std::nullopt, why);
    run->waitUntil([&] { return gatherer.advance(); });

    const Report &report = gatherer.report();
    if (llvm::Error error = writeOutput(output, viz::reportPage(trace, report), input.options.path))
      return error;
    bool finding = false;
    for (size_t step = 0; step < trace.steps.size(); ++step)
      finding |= trace.steps[step].broke() || report.isWrong(step) || report.hasConflict(step);
    llvm::for_each(report.conclusion, printNote);
    if (input.json && output != "-")
      printJson(llvm::json::Object{
          {"path", jsonText(output)}, {"steps", trace.steps.size()}, {"finding", finding}});
    return finding ? ExitStatus::Finding : ExitStatus::Clean;
  }

  InputFlags input;
  RunFlags running;
  std::string output;
  bool noCheck = false, forceCheck = false;
};

CommandRegistration<ReportCommand>
    registration("report",
                 "Write the steps, with diffs, reasons, layouts and verdicts, as one HTML file");

} // namespace
} // namespace tilescope
