#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/SafeStreams.h"
#include "app/cli/Terminal.h"
#include "core/model/Weights.h"
#include "core/protocol/requests/ExecuteRequest.h"
#include "core/protocol/requests/NamesRequest.h"
#include "core/protocol/requests/PrintRequest.h"
#include "core/text/Aliases.h"
#include "core/text/PipelineText.h"

namespace tilescope {
namespace {

class ShowCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.choice("--emit", form, {"mlir", "llvm", "asm"},
                 "Finish lowering the step, and print LLVM IR or assembly for --target");
    flags.flag("--locations", locations, "Print each op's location");
    flags.flag("--generic", generic, "Print ops in generic form");
    flags.flag("--names", names, "Use the names that your file gives to values and aliases");
  }

  llvm::Expected<std::string> textAt(Run &run, const StepRef &step) const {
    if (form != "mlir") {
      auto code =
          run.answerTo(EmitRequest{step, form == "asm" ? CodeForm::Assembly : CodeForm::LlvmIr});
      if (!code)
        return code.takeError();
      printNote("compiled for " + code->machine);
      return code->text;
    }
    // What a failed pass left behind cannot be made again, and a log has no file behind it.
    const Trace &trace = run.trace();
    bool broke = step.children.empty() && trace.steps[step.index].broke();
    if (names && !broke && trace.program.has(Capability::Passes)) {
      auto named = run.answerTo(NamesRequest{step, locations, generic});
      if (!named)
        return named.takeError();
      return withDefinitions(named->text, named->aliases);
    }
    if (locations || generic)
      return run.answerTo(PrintRequest{step, locations, generic});
    llvm::Expected<std::shared_ptr<const Snapshot>> ir = awaitIr(run, step);
    if (!ir)
      return ir.takeError();
    return (*ir)->text().str();
  }

  llvm::Expected<ExitStatus> execute() override {
    if (names && form != "mlir")
      return makeError("--names is for MLIR, and --emit {0} prints none", form);
    llvm::Expected<Run &> run = input.open(locations || generic || form != "mlir" ? "0" : stepName);
    if (!run)
      return run.takeError();
    llvm::Expected<StepRef> step = resolveStep(stepName, run->trace().program.passes);
    if (!step)
      return step.takeError();
    llvm::Expected<std::string> text = textAt(*run, *step);
    if (!text)
      return text.takeError();
    std::unique_ptr<llvm::MemoryBuffer> whole = withWeights(*text);
    if (input.json)
      printJson(jsonObject({{"step", *step}, {"text", whole->getBuffer().str()}}));
    else
      printData(whole->getBuffer());
    if (llvm::Error fault = pipelineFault(run->trace(), step->index - !step->children.empty()))
      return fault;
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string stepName = "last", form = "mlir";
  bool locations = false, generic = false, names = false;
};

CommandRegistration<ShowCommand> registration("show", "Print the IR at a step");

} // namespace
} // namespace tilescope
