#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/model/Weights.h"
#include "core/session/queries/LitTests.h"

namespace tilescope {
namespace {

class SaveTestCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("-o,--output", output, "The test to write; - is stdout, and the default");
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, stepName);
    if (!opened)
      return opened.takeError();
    Run &run = opened->run;
    llvm::Expected<WriteLitTestRequest> request = writeLitTestRequest(run, opened->step);
    if (!request) {
      llvm::Error fault = pipelineFault(run.trace(), opened->step.index);
      if (!fault)
        return request.takeError();
      llvm::consumeError(request.takeError());
      return fault;
    }
    llvm::Expected<WriteLitTestRequest::Answer> test = run.answerTo(*request);
    if (!test)
      return test.takeError();
    test->text = withWeights(test->text)->getBuffer();
    if (!input.json || output != "-")
      if (llvm::Error error = writeOutput(output, test->text, filesReadBy(run)))
        return error;
    if (input.json)
      printJson(jsonFields(*test, {{"step", opened->step}}));
    llvm::for_each(test->notes, printNote);
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string stepName = "last", output = "-";
};

CommandRegistration<SaveTestCommand>
    registration("save-test", "Write a step as a lit test, with generated CHECK lines");

} // namespace
} // namespace tilescope
