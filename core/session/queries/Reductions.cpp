#include "core/session/queries/Reductions.h"

#include "core/base/Installation.h"
#include "core/text/PipelineText.h"

#include "llvm/Support/Program.h"

namespace tilescope {
namespace {

/// `text` between backticks that nothing in it can close.
std::string fenced(llvm::StringRef text, llvm::StringRef language = {}) {
  std::string fence = "```";
  while (text.contains(fence))
    fence += '`';
  return formatText("{0}{1}\n{2}\n{0}\n\n", fence, language, text.rtrim());
}

/// `text` as Markdown shows it unchanged.
std::string escaped(llvm::StringRef text) {
  std::string result;
  for (char c : text.split('\n').first) {
    if (llvm::StringRef("\\`*_<>[]#@&~$!|").contains(c))
      result += '\\';
    result += c;
  }
  return result;
}

/// Earlier passes may have made many ops of a few, and then the input's are no measure.
std::string startOf(const Reduction &reduction) {
  if (reduction.opsAfter >= reduction.opsBefore && reduction.opsAtStart > reduction.opsBefore)
    return formatText("{0:N} ops before the pass", reduction.opsAtStart);
  return formatText("{0:N} ops", reduction.opsBefore);
}

} // namespace

llvm::Expected<ReduceRequest> reduceRequest(const Run &run, const RunSettings &settings,
                                            Complaint complaint, const CheckReport *check) {
  const OpenOptions &options = run.options();
  ReduceRequest request{std::move(complaint), checkRequest(run, settings)};
  if (check && request.complaint.step == check->firstFinding())
    request.failing = check->failing;
  request.trust = options.trustFile ? Trust::File : run.trace().program.trust;
  if (options.optTool.empty())
    return request;
  if (!options.trustFile && options.pipeline)
    request.trust = Trust::Pipeline;
  llvm::ErrorOr<std::string> tool = llvm::sys::findProgramByName(options.optTool);
  if (!tool)
    return makeError("--opt: {0} is not a program that can be run", options.optTool);
  request.tool = {*tool, options.optTool};
  if (llvm::Error error = splitPipeline(run.trace().choice.text).moveInto(request.toolPasses))
    return error;
  return request;
}

std::string describeProgress(const Reduction &reduction) {
  if (reduction.tries == 0 && !reduction.complete)
    return formatText("Not shrunk yet: the {0:N} ops that {1}", reduction.opsAfter,
                      reduction.pass.empty() ? "show it" : reduction.pass + " is given");
  return formatText("From {0} to {1:N}, in {2:N} {3}", startOf(reduction), reduction.opsAfter,
                    reduction.tries, reduction.tries == 1 ? "try" : "tries");
}

std::string bugReport(const Reduction &reduction) {
  std::string text = formatText("# {0}\n\n", escaped(reduction.summary));
  text += formatText("- Version: {0}\n", escaped(reduction.version));
  if (!reduction.pass.empty())
    text += formatText("- Pass: {0}\n", escaped(reduction.pass));
  if (!reduction.culprit.empty())
    text += formatText("- At fault: {0}\n", escaped(reduction.culprit));
  if (!reduction.doubt.empty())
    text += formatText("- Not seen to fail with stock tools: {0}\n", escaped(reduction.doubt));
  text += "\n## Command\n\n" + fenced(reduction.command, "sh");
  if (llvm::StringRef(reduction.command).contains("$MLIR_LIB"))
    text += "`MLIR_LIB` is the folder of MLIR's libraries.\n\n";
  text +=
      "## Input\n\n`small.mlir`, which is also a lit test:\n\n" + fenced(reduction.test, "mlir");
  text += "## Expected\n\n" + fenced(reduction.expected);
  text += "## Got\n\n" + fenced(reduction.got);
  return text + formatText("Reduced from {0} to {1:N} by {2}.\n", startOf(reduction),
                           reduction.opsAfter, buildIdentity());
}

OpenOptions optionsForPart(const Run &run, std::string name, std::string text,
                           std::optional<std::string> pipeline) {
  const OpenOptions &whole = run.options();
  return {.path = std::move(name),
          .text = std::move(text),
          .pipeline = std::move(pipeline),
          .target = run.trace().program.target,
          .dialects = run.trace().program.dialects,
          .timeoutSeconds = whole.timeoutSeconds,
          .mlir = run.trace().mlir,
          .optTool = whole.optTool,
          .trustFile = whole.trustFile,
          .interactive = whole.interactive};
}

} // namespace tilescope
