#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/TensorText.h"
#include "app/cli/Terminal.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/session/queries/Findings.h"
#include "viz/results/ResultsPicture.h"

namespace tilescope {
namespace {

class InspectCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    input.declareAgainst(flags);
    declareStep(flags, stepName);
    running.declare(flags);
    flags.option("--value", valueName,
                 "A value, by its printed name or, at step 0, its name in the file. Without it, "
                 "the step's output is drawn against the input's");
    flags.option("--printed-line", printedLine,
                 "A line of the step's printed IR that has the value; a memref is read after it");
    flags.option("--visit", visit, "Which time that the value is reached, from 0");
    picture.declare(flags, ".svg, .png or .pdf");
  }

  llvm::Error draw(viz::Picture &drawn, const Run &run) const {
    llvm::Expected<viz::View> view = picture.viewOf(drawn);
    return view ? picture.write(drawn, *view, filesReadBy(run, running.settings.execution))
                : view.takeError();
  }

  llvm::Error drawOutput(Run &run, const StepRef &step) const {
    if (picture.output.empty())
      return makeError("name a value with --value, or a picture of the step's output with -o");
    ExecuteRequest request = executeRequest(run, running.settings, step, {.compare = true});
    if (const FailingData *kept = failingDataFor(run, running.settings, nullptr, 0)) {
      useData(request, *kept);
      printNote("the data is that of the trace's finding: " + describe(*kept));
    }
    llvm::Expected<ExecuteRequest::Answer> answer = run.answerTo(request);
    if (!answer)
      return answer.takeError();
    if (!answer->execution.finished())
      return makeFinding("{0}", failureText(step, answer->execution));
    if (answer->execution.outputs.empty())
      return makeError("@{0} returns nothing and takes no memref; name a value with --value",
                       answer->experiment.signature.entry);
    if (llvm::Error error =
            draw(*viz::outputPicture(*answer, viz::mostTellingOutput(*answer)), run))
      return error;
    return answer->verdict->differs() ? makeFinding("{0}", answer->verdict->reason)
                                      : llvm::Error::success();
  }

  llvm::Error showValue(Run &run, const StepRef &step) const {
    InspectRequest request =
        inspectRequest(run, running.settings, step, valueName, printedLine, visit);
    llvm::Expected<InspectRequest::Answer> answer = run.answerTo(request);
    if (!answer)
      return answer.takeError();
    auto unfinished = [&] { return makeFinding("the run did not finish: {0}", answer->problem); };
    if (!answer->contents)
      return answer->problem.empty() ? makeError("{0}", visitText(request, *answer)) : unfinished();
    NamedTensor value{request.value, *answer->contents};
    printNote(formatText("{0} after printed line {1}, {2}", request.value, answer->printedLine,
                         visitText(request, *answer)));
    if (input.json) {
      llvm::json::Array loops;
      for (const auto &[name, seen] : answer->loops)
        loops.push_back(jsonObject({{"variable", name}, {"value", seen}}));
      printJson(jsonFields(
          value, {{"loops", loops}, {"visits", answer->visits}, {"backend", answer->backend}}));
    } else if (picture.output.empty()) {
      printTensor(value);
    }
    if (!picture.output.empty())
      if (llvm::Error error =
              draw(*viz::tensorPicture(value, viz::layoutsOf(answer->figures)), run))
        return error;
    return answer->problem.empty() ? llvm::Error::success() : unfinished();
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    if (llvm::Error error = running.settle(input))
      return error;
    auto &[run, step] = *opened;
    if (llvm::Error error = valueName.empty() ? drawOutput(run, step) : showValue(run, step))
      return error;
    return ExitStatus::Clean;
  }

  InputFlags input;
  ExecutionFlags running;
  PictureFlags picture;
  std::string stepName = "last", valueName;
  uint32_t printedLine = 0;
  uint64_t visit = 0;
};

CommandRegistration<InspectCommand>
    registration("inspect", "Run a step, and print or draw a value's contents");

} // namespace
} // namespace tilescope
