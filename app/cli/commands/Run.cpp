#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/Misses.h"
#include "app/cli/OutputFile.h"
#include "app/cli/SafeStreams.h"
#include "app/cli/TensorText.h"
#include "app/cli/Terminal.h"
#include "core/numerics/CheckReport.h"
#include "core/numerics/Compare.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/session/queries/Findings.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/SavedCheck.h"
#include "viz/results/ResultsPicture.h"

namespace tilescope {
namespace {

/// Each figure is absent where it was not measured natively.
struct Speed {
  std::optional<double> seconds, gflops, peakGflops;
  uint32_t calls = 0;
  TILESCOPE_FIELDS(seconds, gflops, peakGflops, calls)
};

Speed speedOf(const ExecuteRequest::Answer &answer) {
  Speed speed{.calls = answer.execution.calls};
  if (answer.hasSpeed())
    speed.seconds = answer.execution.seconds;
  if (answer.gflops() > 0)
    speed.gflops = answer.gflops();
  if (answer.hasSpeed() && answer.peakGflops > 0)
    speed.peakGflops = answer.peakGflops;
  return speed;
}

class RunCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    input.declareAgainst(flags);
    declareStep(flags, stepName);
    running.declare(flags);
    flags.option("--output", outputFolder,
                 "A folder that gets a .npy file for each result and each memref argument");
    flags.option("--save-inputs", inputFolder,
                 "A folder that gets a .npy file for each argument, as it is before the call");
    flags.flag("--bench", mode.bench, "Call it again and again, and report the best time");
    flags.flag("--compare", mode.compare, "Also run the input, and compare the results");
  }

  llvm::Error save(const ExecuteRequest::Answer &answer, InputFiles inputs) {
    // An argument's file has one name before the call and after it, so saved inputs count too.
    if (!inputFolder.empty())
      for (auto [argument, tensor] :
           llvm::zip(answer.experiment.signature.arguments, answer.experiment.data.inputs)) {
        llvm::Expected<std::string> path = saveTensor(inputFolder, argument.name, tensor, inputs);
        if (!path)
          return path.takeError();
        inputs.push_back(*path);
      }
    if (!outputFolder.empty())
      for (const NamedTensor &output : answer.execution.outputs)
        if (llvm::Error error = saveTensor(outputFolder, output.name, output.tensor, inputs)
                                    .moveInto(savedFiles.emplace_back()))
          return error;
    return llvm::Error::success();
  }

  void printAsJson(const ExecuteRequest::Answer &answer, llvm::ArrayRef<Diagnostic> misses) const {
    const Execution &execution = answer.execution;
    llvm::json::Object result =
        jsonFields(execution, {{"step", answer.step},
                               {"misses", misses.vec()},
                               {"entry", answer.experiment.signature.entry},
                               {"error", orNull(!execution.finished(), execution.problem)}});
    for (auto [output, file] : llvm::zip(*result.getArray("outputs"), savedFiles))
      (*output.getAsObject())["file"] = toJson(file);
    if (mode.bench)
      for (auto &[key, value] : jsonFields(speedOf(answer)))
        result[key] = std::move(value);
    if (answer.verdict)
      result["comparison"] = toJson(*answer.verdict);
    printJson(std::move(result));
  }

  static void printAsText(const Execution &execution) {
    printData(execution.printed);
    if (!execution.outputs.empty() && execution.resultCount && !execution.printed.empty() &&
        execution.printed.back() != '\n')
      llvm::outs() << '\n';
    llvm::for_each(llvm::ArrayRef(execution.outputs).take_front(execution.resultCount),
                   printTensor);
    llvm::outs().flush();
  }

  llvm::Expected<ExitStatus> conclude(const ExecuteRequest::Answer &answer,
                                      const Trace &trace) const {
    const Execution &execution = answer.execution;
    llvm::errs() << execution.printedErrors;
    for (const Hazard &hazard : execution.hazards)
      printError(describe(hazard));
    if (!execution.finished())
      return makeFinding("{0}", failureText(answer.step, execution));
    printNote(formatText("step {0} of @{1} ran {2}", answer.step.text(),
                         answer.experiment.signature.entry, howItRan(execution)));
    if (mode.bench)
      printNote(answer.hasSpeed()
                    ? formatText("best of {0} calls: {1}", execution.calls, speedText(answer))
                : execution.native() ? speedText(answer)
                                     : "it did not run natively, so it has no speed to report");
    if (const std::optional<Verdict> &verdict = answer.verdict) {
      std::string places = viz::whereErrorsLie(answer, viz::mostTellingOutput(answer));
      llvm::StringRef whose = trace.against ? "the original's" : "the input's";
      if (verdict->differs())
        return makeFinding("the results differ from {0}: {1}{2}{3}", whose, verdict->reason,
                           places.empty() ? "" : "\n", places);
      printNote(verdict->kind == VerdictKind::NotRun
                    ? verdict->reason
                    : "the results are " + whose.str() + " on this data" +
                          (verdict->reason.empty() ? "" : "; " + verdict->reason));
      if (verdict->kind == VerdictKind::NotRun && execution.hazards.empty())
        return ExitStatus::Undecided;
    }
    return execution.hazards.empty() ? ExitStatus::Clean : ExitStatus::Finding;
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    if (llvm::Error error = running.settle(input))
      return error;
    mode.compare |= input.options.against.has_value();
    ExecuteRequest request = executeRequest(opened->run, running.settings, opened->step, mode);
    if (const FailingData *kept = failingDataFor(opened->run, running.settings, nullptr, 0);
        kept && mode.compare) {
      useData(request, *kept);
      printNote("the data is that of the trace's finding: " + describe(*kept));
    }
    // The run then starts from the IR that this has built.
    llvm::Expected<std::vector<Diagnostic>> misses = awaitMisses(opened->run, opened->step.index);
    if (!misses)
      return misses.takeError();
    llvm::Expected<ExecuteRequest::Answer> answer = opened->run.answerTo(request);
    if (!answer)
      return answer.takeError();
    if (std::optional<uint32_t> standIn = standInForInput(opened->run.trace());
        standIn && answer->verdict)
      withdrawSelfComparison(*answer->verdict, *standIn);
    if (answer->verdict && answer->verdict->differs())
      answer->whyNoSpeed = "its results differ";
    else if (!answer->execution.hazards.empty())
      answer->whyNoSpeed = "it has a hazard";
    else if (mode.bench && wasFoundWrong(opened->run, running.settings, opened->step))
      answer->whyNoSpeed = foundWrongText;
    llvm::for_each(answer->experiment.notes, printNote);
    printMisses(*misses, opened->run.trace());
    if (llvm::Error error = save(*answer, filesReadBy(opened->run, request.settings)))
      return error;
    if (input.json)
      printAsJson(*answer, *misses);
    else
      printAsText(answer->execution);
    return conclude(*answer, opened->run.trace());
  }

  InputFlags input;
  ExecutionFlags running;
  ExecuteMode mode;
  std::string stepName = "last", outputFolder, inputFolder;
  std::vector<std::string> savedFiles;
};

CommandRegistration<RunCommand> registration("run", "Compile a step for this computer and run it");

} // namespace
} // namespace tilescope
