#include "core/engine/lit/FileChecker.h"
#include "core/engine/lit/Lit.h"
#include "core/engine/lit/OptProgram.h"
#include "core/model/Weights.h"
#include "core/text/PipelineText.h"
#include "core/text/lit/CheckLines.h"
#include "core/text/lit/LitScript.h"
#include "core/text/lit/WriteRunLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace tilescope {
namespace {

using Start = WriteLitTestRequest::Start;
using Answer = WriteLitTestRequest::Answer;

/// Lit runs a test in a folder of its own.
std::string fromAnywhere(llvm::StringRef path) {
  llvm::SmallString<128> absolute(path);
  bool found = llvm::sys::fs::exists(path) && !llvm::sys::fs::make_absolute(absolute);
  return found ? absolute.str().str() : path.str();
}

/// A prefix that no string in the IR could turn into a directive.
std::string unusedPrefix(llvm::StringRef ir) {
  std::string prefix = "CHECK";
  for (int number = 1; ir.contains(prefix); ++number)
    prefix = formatText("CHECK{0}", number);
  return prefix;
}

bool passesChecks(const std::string &checks, llvm::StringRef prefix, llvm::StringRef output) {
  return runFileCheck({.CheckPrefixes = {prefix}, .EnableVarScope = true}, {"test", checks}, output)
      .passed;
}

class TestWriter {
public:
  TestWriter(Engine &engine, const WriteLitTestRequest &request, const OptProgram &opt)
      : engine(engine), request(request), opt(opt), dialects(engine.program.dialects) {
    for (std::string &plugin :
         llvm::concat<std::string>(dialects.dialectPlugins, dialects.passPlugins))
      plugin = fromAnywhere(plugin);
  }

  llvm::Expected<Answer> write() {
    std::optional<std::pair<const Start *, ToolRun>> chosen;
    for (const Start &start : request.starts) {
      llvm::Expected<ToolRun> result = run(start.ir, start.passes);
      if (!result)
        return result.takeError();
      llvm::Expected<bool> faithful = isFaithful(start, *result);
      if (!faithful)
        return faithful.takeError();
      if (*faithful && &start != &request.starts.front())
        answer.notes.emplace_back("the pass does something else to the printed IR of the step "
                                  "before, so the test starts from the input");
      if (*faithful)
        return finish(start, *result);
      if (!chosen)
        chosen = {&start, std::move(*result)};
    }
    if (!chosen || !chosen->second.succeeded())
      return makeError("the step cannot be repeated from printed IR:\n{0}",
                       chosen ? chosen->second.err.substr(0, 2000) : "");
    answer.notes.emplace_back("the test's RUN line does not give this very step, and the CHECK "
                              "lines hold what it does give; compare the pass's options");
    return finish(*chosen->first, chosen->second);
  }

private:
  /// A tool nests the passes that it is given as flags under the ops that they need.
  OptInvocation invocationOf(llvm::ArrayRef<PassSpec> passes) const {
    OptInvocation invocation{passes, dialects, request.optTool};
    if (llvm::StringRef(request.optTool).contains('/'))
      invocation.tool = fromAnywhere(request.optTool);
    bool nestingIsKnown =
        engine.program.has(Capability::Passes) ||
        llvm::any_of(passes, [](const auto &pass) { return !pass.anchors.empty(); });
    if (!nestingIsKnown)
      for (const PassSpec &pass : std::exchange(invocation.passes, {}))
        invocation.flags.push_back("--" + pass.name + (pass.options.empty() ? "" : "=") +
                                   pass.options);
    return invocation;
  }

  llvm::Expected<ToolRun> run(llvm::StringRef ir, llvm::ArrayRef<PassSpec> passes) const {
    OptInvocation invocation = invocationOf(passes);
    for (const PassSpec &pass : passes)
      if (llvm::Error error = opt.checkPass(pass, invocation.passes.empty()))
        return error;
    std::vector<std::string> arguments;
    if (dialects.allowUnregistered)
      arguments.emplace_back("--allow-unregistered-dialect");
    for (const std::string &plugin : dialects.dialectPlugins)
      arguments.push_back("--load-dialect-plugin=" + plugin);
    for (const std::string &plugin : dialects.passPlugins)
      arguments.push_back("--load-pass-plugin=" + plugin);
    if (!invocation.passes.empty())
      arguments.push_back("--pass-pipeline=" + pipelineText(passes));
    llvm::append_range(arguments, invocation.flags);
    engine.client.announce("the test's RUN line");
    return opt.run(arguments, ir, ir, false);
  }

  llvm::Expected<ToolRun> runWithoutLastPass(const Start &start) const {
    return run(start.ir, llvm::ArrayRef(start.passes).drop_back());
  }

  /// Whether it gives the step's IR, or breaks where the step did and no sooner.
  llvm::Expected<bool> isFaithful(const Start &start, const ToolRun &result) const {
    if (!request.expected.empty())
      return result.succeeded() && llvm::StringRef(result.out).trim() ==
                                       withWeights(request.expected)->getBuffer().trim();
    if (result.succeeded() || start.passes.empty())
      return !result.succeeded();
    llvm::Expected<ToolRun> before = runWithoutLastPass(start);
    if (!before)
      return before.takeError();
    return before->succeeded();
  }

  /// The usual checks, unless only strict ones notice that the pass is left out.
  llvm::Expected<std::string> checksFor(const Start &start, llvm::StringRef output,
                                        llvm::StringRef prefix) {
    std::string checks = writeCheckLines(output, prefix, CheckStrictness::Usual);
    if (start.passes.empty())
      return checks;
    llvm::Expected<ToolRun> without = runWithoutLastPass(start);
    if (!without)
      return without.takeError();
    if (!passesChecks(checks, prefix, without->out))
      return checks;
    std::string strict = writeCheckLines(output, prefix, CheckStrictness::Whole);
    if (without->out != output && !passesChecks(strict, prefix, without->out))
      return strict;
    answer.notes.emplace_back("the pass changes nothing here but perhaps names, so the test also "
                              "passes without it");
    return checks;
  }

  llvm::Expected<Answer> finish(const Start &start, const ToolRun &result) {
    OptInvocation invocation = invocationOf(start.passes);
    std::string prefix = unusedPrefix(start.ir), checks, runLine;
    std::string checker = "| FileCheck %s" + (prefix == "CHECK" ? "" : " --check-prefix=" + prefix);
    if (result.succeeded()) {
      if (llvm::Error error = checksFor(start, result.out, prefix).moveInto(checks))
        return error;
      runLine = writeRunLine(invocation, checker);
    } else if (std::string errors = writeErrorChecks(result.err, prefix);
               !result.signal() && !errors.empty()) {
      checks = errors;
      runLine = writeRunLine(invocation, "2>&1 " + checker).insert(sizeof "// RUN:", "not ");
      answer.notes.emplace_back("the step fails, so the test expects its errors");
    } else {
      runLine = writeRunLine(invocation);
      answer.notes.emplace_back("the step leaves nothing to check, so the test has no CHECK "
                                "lines, and fails until the pass is fixed");
    }

    std::string body =
        llvm::StringRef(start.ir).trim().str() + (checks.empty() ? "\n" : "\n\n") + checks;
    bool holdsKeyword = llvm::any_of(
        llvm::split(body, '\n'), [](llvm::StringRef line) { return !litKeywordOn(line).empty(); });
    answer.text = runLine + (holdsKeyword ? "// END.\n\n" : "\n") + body;
    if (!checks.empty() &&
        !passesChecks(answer.text, prefix, result.succeeded() ? result.out : result.err))
      return makeError("the CHECK lines that were written do not match the step's IR");
    return std::move(answer);
  }

  Engine &engine;
  const WriteLitTestRequest &request;
  const OptProgram &opt;
  Dialects dialects;
  Answer answer;
};

} // namespace

llvm::Expected<Answer> writeLitTest(Engine &engine, const WriteLitTestRequest &request) {
  llvm::Expected<OptProgram> opt = OptProgram::find(request.optTool, request.trusted);
  if (!opt)
    return opt.takeError();
  return TestWriter(engine, request, *opt).write();
}

} // namespace tilescope
