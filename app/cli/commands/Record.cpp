// The commands that save a run for someone else: `record` and `reproduce`.
#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/protocol/TraceFile.h"
#include "core/protocol/requests/ReproducerRequest.h"
#include "core/session/queries/OwnTool.h"
#include "core/text/OptCommand.h"

namespace tilescope {
namespace {

class RecordCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.option("-o,--output", output, "The trace file to write", /*required=*/true);
  }

  llvm::Expected<ExitStatus> execute() override {
    TraceWriter writer;
    // The steps of a log are settled only at its end.
    llvm::Expected<Run &> run = input.open("last", [&](const Trace &trace) {
      if (trace.program.has(Capability::Passes))
        writer.addEndedSteps(trace);
    });
    if (!run)
      return run.takeError();
    Trace trace = run->trace();
    if (std::string missing = awaitEvents(*run, trace); !missing.empty())
      printNote(missing);
    std::string bytes = writer.finish(trace);
    if (llvm::Error error = writeOutput(output, bytes, filesReadBy(*run)))
      return error;
    if (input.json && output != "-")
      printJson(llvm::json::Object{{"steps", trace.steps.size()}, {"bytes", bytes.size()}});
    printNote(formatText("saved {0} steps in {1} ({2:N} bytes)", trace.steps.size(), output,
                         bytes.size()));
    if (llvm::Error fault = pipelineFault(trace, trace.steps.size()))
      return fault;
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string output;
};

class ReproduceCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("-o,--output", output,
                 "Save a reproducer of the step's pass, for --run-reproducer");
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    const Trace &trace = opened->run.trace();
    uint32_t step = opened->step.index;
    if (trace.program.source.bytes.empty()) {
      if (output.empty())
        return makeError(
            "a log does not say which file it came from; -o saves a reproducer from its dumps");
      printNote("most logs leave out a pass's options, so check the reproducer's pipeline");
    }
    std::string command = optCommand(trace, step);
    if (!output.empty()) {
      llvm::Expected<ReproducerRequest::Answer> reproducer =
          opened->run.answerTo(ReproducerRequest{step});
      if (!reproducer)
        return reproducer.takeError();
      if (llvm::Error error = writeOutput(output, reproducer->text, filesReadBy(opened->run)))
        return error;
      if (reproducer->firstStep != step)
        printNote(formatText(
            "the IR of step {0} does not parse back, so the reproducer starts from the input",
            step - 1));
      if (output == "-")
        return ExitStatus::Clean;
      command = reproducerCommand(trace, reproducer->firstStep, step, output);
    }
    if (input.json)
      printJson(jsonObject({{"command", command}}));
    else
      llvm::outs() << command << "\n";
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string stepName = "last", output;
};

CommandRegistration<RecordCommand> record("record", "Save every step in a trace file");
CommandRegistration<ReproduceCommand>
    reproduce("reproduce", "Print the mlir-opt command for a step, or save a reproducer");

} // namespace
} // namespace tilescope
