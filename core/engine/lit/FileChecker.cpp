#include "core/engine/lit/FileChecker.h"

#include "core/base/Error.h"
#include "core/engine/CapturedOutput.h"
#include "passes/version/Habits.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

#include <unistd.h>

namespace tilescope {

static bool *switchNamed(llvm::StringRef flag, llvm::FileCheckRequest &request) {
  return llvm::StringSwitch<bool *>(flag)
      .Case("allow-deprecated-dag-overlap", &request.AllowDeprecatedDagOverlap)
      .Case("allow-empty", &request.AllowEmptyInput)
      .Case("allow-unused-prefixes", &request.AllowUnusedPrefixes)
      .Case("enable-var-scope", &request.EnableVarScope)
      .Case("ignore-case", &request.IgnoreCase)
      .Case("match-full-lines", &request.MatchFullLines)
      .Case("strict-whitespace", &request.NoCanonicalizeWhiteSpace)
      .Default(nullptr);
}

/// Returns whether `flag` takes a value, and this is one that it may have.
static bool takeValue(llvm::StringRef flag, llvm::StringRef value, FileCheckArguments &arguments) {
  llvm::FileCheckRequest &request = arguments.request;
  if (flag == "check-prefix" && !version::habits.checkPrefixTakesList)
    request.CheckPrefixes.push_back(value);
  else if (flag == "check-prefix" || flag == "check-prefixes")
    llvm::append_range(request.CheckPrefixes, llvm::split(value, ','));
  else if (flag == "comment-prefixes")
    llvm::append_range(request.CommentPrefixes, llvm::split(value, ','));
  else if (flag == "implicit-check-not")
    request.ImplicitCheckNot.push_back(value);
  else if (flag == "input-file")
    arguments.inputFile = value;
  else if (flag == "dump-input")
    return llvm::is_contained({"always", "fail", "never"}, value);
  else if (flag == "dump-input-filter")
    return llvm::is_contained({"all", "annotation-full", "annotation", "error"}, value);
  else if (unsigned lines = 0; flag == "dump-input-context")
    return llvm::to_integer(value, lines);
  else
    return false;
  return !value.empty();
}

llvm::Expected<FileCheckArguments> readFileCheckArguments(llvm::ArrayRef<std::string> words) {
  FileCheckArguments arguments;
  for (size_t at = 0; at < words.size(); ++at) {
    llvm::StringRef word = words[at], spelled = word;
    bool isFlag = spelled.consume_front("--") || spelled.consume_front("-");
    auto [flag, value] = spelled.split('=');
    bool hasValue = spelled.contains('='), understood = true;
    if (!isFlag) {
      understood = std::exchange(arguments.checkFile, word).empty();
    } else if (flag.starts_with("D")) {
      understood = hasValue && flag.size() > 1;
      arguments.request.GlobalDefines.push_back(spelled.drop_front());
    } else if (bool *setting = switchNamed(flag, arguments.request)) {
      *setting = !hasValue || value == "true" || value == "1";
      understood = *setting || value == "false" || value == "0";
    } else if (!llvm::is_contained({"v", "vv", "color"}, spelled)) {
      if (!hasValue && at + 1 < words.size())
        value = words[++at];
      understood = takeValue(flag, value, arguments);
    }
    if (!understood)
      return makeError("FileCheck's argument {0} is not understood", word);
  }
  if (arguments.checkFile.empty())
    return makeError("FileCheck is given no check file");
  return arguments;
}

static bool check(const llvm::FileCheckRequest &request, const Source &checks,
                  llvm::StringRef input) {
  llvm::FileCheck checker(request);
  llvm::SourceMgr sources;
  auto addCanonical = [&](llvm::StringRef name, llvm::StringRef text) {
    llvm::SmallString<0> storage;
    llvm::StringRef canonical =
        checker.CanonicalizeFile(*llvm::MemoryBuffer::getMemBufferCopy(text), storage);
    unsigned id =
        sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(canonical, name), {});
    return sources.getMemoryBuffer(id)->getBuffer();
  };
  if (!checker.ValidateCheckPrefixes() ||
      checker.readCheckFile(sources, addCanonical(checks.name, checks.bytes)))
    return false;
  if (input.empty() && !request.AllowEmptyInput) {
    llvm::errs() << "error: FileCheck's input is empty\n";
    return false;
  }
  return checker.checkInput(sources, addCanonical("<stdin>", input));
}

FileCheckResult runFileCheck(const llvm::FileCheckRequest &request, const Source &checks,
                             llvm::StringRef input) {
  FileCheckResult result;
  result.messages =
      captureOutput(STDERR_FILENO, [&] { result.passed = check(request, checks, input); });
  return result;
}

} // namespace tilescope
