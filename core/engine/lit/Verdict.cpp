#include "core/engine/lit/FileChecker.h"
#include "core/engine/lit/Lit.h"
#include "core/engine/lit/LitPlan.h"
#include "core/model/Weights.h"
#include "core/text/SideEffects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstring>

namespace tilescope {
namespace {

constexpr size_t detailLimit = 20000;

struct Message {
  llvm::StringRef text;
  /// 0 where it is not about the file in question.
  uint32_t line = 0;
};

/// The first `FILE:LINE:COLUMN: SEVERITY: text` in `messages`, or one without a position.
Message firstMessage(llvm::StringRef messages, llvm::StringRef severity, llvm::StringRef file) {
  for (llvm::StringRef line : llvm::split(messages, '\n')) {
    auto [position, text] = line.split(severity);
    Message message{text};
    if (position.consume_front(file) && position.consume_front(":"))
      position.consumeInteger(10, message.line);
    if (!text.empty() && (message.line || severity == "error: "))
      return message;
  }
  return {};
}

std::string describeEnding(const LitCommand &command, const ToolRun &result) {
  if (result.signal())
    return formatText("{0} crashed: {1}", command.name, strsignal(result.signal()));
  if (command.wanted == LitCommand::Crash)
    return formatText("{0} was to crash, and did not", command.name);
  if (command.wanted == LitCommand::Failure)
    return formatText("{0} was to fail, and did not", command.name);
  return formatText("{0} failed", command.name);
}

bool endsAsWanted(const LitCommand &command, const ToolRun &result) {
  if (command.wanted == LitCommand::Crash)
    return result.signal() != 0;
  return !result.signal() && (result.exitCode() != 0) == (command.wanted == LitCommand::Failure);
}

/// Runs commands one after the other. As under lit, any that ends otherwise than it should fails
/// the test, also in the middle of a pipe.
class ScriptRunner {
public:
  ScriptRunner(const LitPlan &plan, const LitRequest &request, const OptProgram &opt,
               LitVerdict &verdict)
      : plan(plan), request(request), opt(opt), verdict(verdict) {}

  /// Returns whether the command ended as it should.
  llvm::Expected<bool> run(const LitCommand &command) {
    std::string input = command.piped ? std::move(pipe) : "", operand;
    if (!command.input.empty())
      if (llvm::Error error = read(command.input).moveInto(input))
        return error;
    if (!command.operand.empty())
      if (llvm::Error error = read(command.operand).moveInto(operand))
        return error;
    checks = {plan.testPath, request.test.bytes};
    llvm::Expected<ToolRun> result =
        start(command, input, command.operand.empty() ? input : operand);
    if (!result)
      return result.takeError();
    if (!endsAsWanted(command, *result)) {
      blame(command, *result);
      return false;
    }
    if (llvm::Error error = llvm::joinErrors(write(command.output, result->out),
                                             write(command.errors, result->err)))
      return error;
    pipe = command.output.empty() ? std::move(result->out) : "";
    return true;
  }

private:
  llvm::Expected<std::string> read(const std::string &path) const {
    if (path == plan.testPath)
      return withWeights(request.test.bytes)->getBuffer().str();
    if (auto found = plan.files.find(path); found != plan.files.end())
      return found->second.read();
    if (!llvm::sys::fs::is_regular_file(path))
      return makeError("there is no file {0}", path);
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer)
      return makeError("cannot read {0}: {1}", path, buffer.getError().message());
    return (*buffer)->getBuffer().str();
  }

  llvm::Error write(const std::string &path, llvm::StringRef bytes) const {
    auto found = plan.files.find(path);
    return found == plan.files.end() ? llvm::Error::success() : found->second.write(bytes);
  }

  /// `subject` is what the command works on: its operand's text, or else `input`.
  llvm::Expected<ToolRun> start(const LitCommand &command, llvm::StringRef input,
                                llvm::StringRef subject) {
    bool merges = command.errors == "&1";
    if (command.kind == LitCommand::Opt)
      return opt.run(command.arguments, subject, input, merges);
    if (command.kind == LitCommand::Cat)
      return ToolRun{Finished(), subject.str()};
    if (command.kind == LitCommand::FileCheck)
      return fileCheck(command, subject);
    std::vector<std::string> words{command.path};
    llvm::append_range(words, command.arguments);
    return runCommand(std::move(words), input, merges);
  }

  llvm::Expected<ToolRun> fileCheck(const LitCommand &command, llvm::StringRef input) {
    if (!command.errors.empty())
      return makeError("it keeps FileCheck's own messages");
    llvm::Expected<FileCheckArguments> arguments = readFileCheckArguments(command.arguments);
    if (!arguments)
      return arguments.takeError();
    checks.name = arguments->checkFile;
    if (llvm::Error error = read(checks.name).moveInto(checks.bytes))
      return error;
    verdict.output = input;
    FileCheckResult result = runFileCheck(arguments->request, checks, input);
    return ToolRun{result.passed ? Outcome(Finished()) : Crashed{.exitCode = 1}, "",
                   std::move(result.messages)};
  }

  void blame(const LitCommand &command, const ToolRun &result) {
    llvm::StringRef messages = command.errors == "&1" ? result.out : result.err;
    bool failedItself = command.wanted == LitCommand::Success && !result.signal();
    Message error = failedItself ? firstMessage(messages, "error: ", checks.name) : Message();
    verdict.reason = describeEnding(command, result);
    if (!error.text.empty())
      verdict.reason = (command.kind == LitCommand::FileCheck ? "" : verdict.reason + ": ") +
                       error.text.take_front(1000).str();
    verdict.line = error.line ? error.line : command.line;
    if (error.line && checks.name != plan.testPath) {
      verdict.file = checks.name;
      verdict.fileText = checks.bytes;
    }
    verdict.detail =
        llvm::join(llvm::split(messages.take_front(detailLimit), plan.testPath), request.test.name);
    if (command.kind == LitCommand::FileCheck)
      verdict.outputLine = firstMessage(messages, "note: ", "<stdin>").line;
    else
      verdict.output.clear();
  }

  const LitPlan &plan;
  const LitRequest &request;
  const OptProgram &opt;
  LitVerdict &verdict;
  /// What the last command has left for a `|`.
  std::string pipe;
  /// The file that the present command's errors point into.
  Source checks;
};

llvm::Expected<bool> passes(Engine &engine, const LitScript &script, const LitRequest &request,
                            LitVerdict &verdict) {
  llvm::Expected<OptProgram> opt = OptProgram::find(request.optTool, request.trusted);
  if (!opt)
    return opt.takeError();
  llvm::Expected<LitPlan> plan = planScript(script, request, *opt, engine.program.dialects);
  if (!plan)
    return plan.takeError();
  ScriptRunner runner(*plan, request, *opt, verdict);
  for (const LitCommand &command : plan->commands) {
    engine.client.announce("the RUN line's " + command.name);
    if (llvm::Expected<bool> ended = runner.run(command); !ended || !*ended)
      return ended;
  }
  return true;
}

} // namespace

llvm::Expected<LitVerdict> judgeLitTest(Engine &engine, const LitRequest &request) {
  LitScript script = scriptOf(request.test.bytes, request.runLine);
  LitVerdict verdict{.file = request.test.name,
                     .line = script.directives.empty() ? 0 : script.directives.back().line,
                     .fileText = request.test.bytes};
  llvm::Expected<bool> passed = passes(engine, script, request, verdict);
  if (!passed) {
    verdict.needsTrust = passed.errorIsA<NeedsTrust>();
    verdict.reason = llvm::toString(passed.takeError());
  } else if (!script.expectsFailure) {
    verdict.status = *passed ? LitStatus::Passed : LitStatus::Failed;
  } else if (!*passed) {
    verdict.status = LitStatus::FailedAsExpected;
  } else if (script.isWholeTest) {
    verdict.status = LitStatus::Failed;
    verdict.reason = "it succeeds, and the file says XFAIL";
  } else {
    verdict.reason = "it succeeds, but the file says XFAIL, so another RUN line has to fail";
  }
  return verdict;
}

} // namespace tilescope
