#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/protocol/requests/ReduceRequest.h"

namespace tilescope {
namespace {

/// Reads `12` or `12-20`.
llvm::Error readLines(llvm::StringRef text, ExtractRequest &request) {
  auto [first, last] = text.split('-');
  bool isSound = llvm::to_integer(first, request.firstLine, 10) &&
                 llvm::to_integer(text.contains('-') ? last : first, request.lastLine, 10) &&
                 request.firstLine > 0 && request.firstLine <= request.lastLine;
  return isSound ? llvm::Error::success()
                 : makeError("lines are given as 12 or 12-20, and count from 1; not '{0}'", text);
}

class ExtractCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.option("--step", stepName, "The step to cut from; the input unless given");
    flags.option("--line", lines, "The op on this line of the input file, or those on 12-20");
    flags.option("--printed-line", printedLines, "The same for the lines of the step's printed IR");
    flags.option("-o,--output", output, "The file to write; - is stdout");
  }

  llvm::Expected<ExitStatus> execute() override {
    if (lines.empty() == printedLines.empty())
      return makeError("say which ops to cut out, with either --line or --printed-line");
    if (input.json && output == "-")
      return makeError("the JSON goes to stdout, so -o needs a file");
    ExtractRequest request{.printed = lines.empty()};
    if (llvm::Error error = readLines(lines + printedLines, request))
      return error;
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    request.step = opened->step;
    llvm::Expected<ExtractRequest::Answer> part = opened->run.answerTo(request);
    if (!part)
      return part.takeError();
    if (llvm::Error error = writeOutput(output, part->text, filesReadBy(opened->run)))
      return error;
    if (input.json)
      printJson(toJson(*part));
    else if (output != "-")
      llvm::outs() << formatText("@{0}, of {1} {2}: {3}\n", part->function, part->ops,
                                 part->ops == 1 ? "op" : "ops", output);
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string stepName = "0", lines, printedLines, output = "-";
};

CommandRegistration<ExtractCommand>
    registration("extract", "Cut one op or a range of lines out, as a function of its own");

} // namespace
} // namespace tilescope
