#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "app/cli/course/LessonExhibitor.h"
#include "core/session/queries/ReportGatherer.h"
#include "viz/course/CoursePages.h"
#include "viz/report/ReportPage.h"

namespace tilescope {
namespace {

class ReportCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    input.declareAgainst(flags);
    checking.declareForCheck(flags);
    flags.option("-o,--output", output, "The HTML file to write; - is stdout", /*required=*/true);
    permission.declare(flags);
    flags.flag("--no-source", noSource, "Leave out the input's own text, with its comments");
  }

  llvm::Expected<ExitStatus> writeLesson() {
    if (input.options.pipeline || noSource)
      return makeError("a lesson says what to run and to show, so it takes no -p or --no-source");
    if (llvm::Error error = input.validate())
      return error;
    llvm::Expected<Lesson> lesson = readLesson(input.options.path);
    if (!lesson)
      return lesson.takeError();
    LessonExhibitor exhibitor(input.options, permission);
    llvm::Expected<viz::ExhibitedLesson> shown = exhibitor.exhibit(std::move(*lesson));
    if (!shown)
      return shown.takeError();
    if (llvm::Error error = writeOutput(output, viz::lessonPage(*shown), exhibitor.filesRead()))
      return error;
    if (input.json && output != "-")
      printJson(jsonObject({{"path", output}, {"pages", shown->pages.size()}}));
    return ExitStatus::Clean;
  }

  llvm::Expected<ExitStatus> execute() override {
    if (input.options.path.ends_with(".lesson"))
      return writeLesson();
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    const Trace &trace = run->trace();
    if (llvm::Error error = checking.settle(input))
      return error;
    CheckRequest check = checkRequest(*run, checking.settings);
    std::string why = permission.refusal(trace);
    ReportGatherer gatherer(*run, why.empty() ? std::optional(check) : std::nullopt, why);
    run->waitUntil([&] { return gatherer.advance(); });

    Report report = gatherer.report();
    if (noSource)
      report.source = nullptr;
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
    if (!report.settings.empty())
      printNote(report.settings);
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
  RunPermission permission;
  bool noSource = false;
};

CommandRegistration<ReportCommand> registration(
    "report",
    "Write a run, with its IR, reasons, pictures and verdicts, or a lesson, as one HTML file");

} // namespace
} // namespace tilescope
