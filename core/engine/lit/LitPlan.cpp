#include "core/engine/lit/LitPlan.h"

#include "core/base/Error.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/lit/FileChecker.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/PipelineText.h"
#include "core/text/Scanner.h"
#include "core/text/SideEffects.h"
#include "core/text/lit/RunLine.h"
#include "core/text/lit/ShellLine.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {
namespace {

constexpr size_t temporaryFileLimit = 100;

/// Whether a flag of an opt tool changes only what it reads and prints.
bool onlyShapesOutput(llvm::StringRef flag) {
  if (flag.starts_with("mlir-print-"))
    return flag != "mlir-print-ir-tree-dir" && flag != "mlir-print-stacktrace-on-diagnostic";
  return flag.starts_with("mlir-elide-") ||
         llvm::is_contained({"allow-unregistered-dialect", "dump-pass-pipeline", "emit-bytecode",
                             "mlir-diagnostic-verbosity-level", "mlir-disable-diagnostic-notes",
                             "mlir-disable-threading", "mlir-pretty-debuginfo",
                             "mlir-use-nameloc-as-prefix", "no-implicit-module",
                             "output-split-marker", "split-input-file", "verify-diagnostics",
                             "verify-each", "verify-roundtrip"},
                            flag);
}

/// `mlir-opt` for `mlir-opt-22`.
llvm::StringRef withoutOurVersion(llvm::StringRef program) {
  program.consume_back(formatText("-{0}", LLVM_VERSION_MAJOR));
  return program;
}

/// The first name in `ir` from a dialect that only one of `mlir-opt` and our stand-in has.
llvm::StringRef unsharedNameIn(llvm::StringRef ir) {
  while (!ir.empty()) {
    llvm::StringRef word = wordAt(ir), skipped = word;
    for (const char *start : {"test.", "test_dyn.", "test_irdl_to_cpp.", "transform.test", "vcix."})
      if (word.starts_with(start) && !word.ends_with(".mlir"))
        return word;
    if (ir.starts_with("//"))
      skipped = commentOrStringAt(ir);
    else if (ir.starts_with("@") || ir.starts_with("%"))
      skipped = nameAt(ir);
    ir = ir.drop_front(std::max<size_t>(skipped.size(), 1));
  }
  return {};
}

class Planner {
public:
  Planner(const LitRequest &request, const OptProgram &opt, const Dialects &loaded)
      : request(request), opt(opt), loaded(loaded) {
    llvm::SmallString<128> path(request.test.name);
    if (llvm::sys::fs::make_absolute(path))
      path = request.test.name;
    llvm::sys::path::remove_dots(path);
    folder = llvm::sys::path::parent_path(path);
    plan.testPath = request.onDisk ? path.str().str() : addFile(request.test.bytes);
  }

  llvm::Error add(const ShellCommand &written, uint32_t line) {
    if (!written.omitted.empty())
      return makeError("only a shell can read its {0}", written.omitted);
    LitCommand command{.name = written.words.front(), .piped = written.piped, .line = line};
    if (written.wrappers == std::vector<std::string>{"not"})
      command.wanted = LitCommand::Failure;
    else if (written.wrappers == std::vector<std::string>{"not", "--crash"})
      command.wanted = LitCommand::Crash;
    else if (!written.wrappers.empty())
      return makeError("it runs {0} under {1}", command.name, llvm::join(written.wrappers, " "));
    llvm::ArrayRef<std::string> words = llvm::ArrayRef(written.words).drop_front();
    if (command.name == "rm" && !command.piped && written.wrappers.empty())
      return forget(words);

    if (llvm::Error error = readProgram(command, words))
      return error;
    if (llvm::Error error = readRedirections(command, written))
      return error;
    plan.commands.push_back(std::move(command));
    return llvm::Error::success();
  }

  LitPlan plan;

private:
  std::string addFile(llvm::StringRef bytes) {
    MemoryFile file(bytes);
    std::string path = file.path();
    plan.files.emplace(path, std::move(file));
    return path;
  }

  static bool isTemporary(llvm::StringRef word) {
    return word.consume_front("%t") && !word.contains('/') && !word.contains('%');
  }

  llvm::Expected<std::string> toRead(llvm::StringRef word) const {
    if (word == "%s")
      return plan.testPath;
    if (auto found = temporaries.find(word); found != temporaries.end())
      return found->second;
    return makeError("it reads {0}, which is neither %s nor a file that it has written", word);
  }

  llvm::Expected<std::string> toWrite(llvm::StringRef word) {
    if (word == "/dev/null")
      return word.str();
    if (!isTemporary(word))
      return makeError("it writes to {0}, which is no temporary file", word);
    if (plan.files.size() > temporaryFileLimit)
      return makeError("it writes more than {0} files", temporaryFileLimit);
    std::string &path = temporaries[word];
    if (path.empty())
      path = addFile("");
    return path;
  }

  llvm::Error forget(llvm::ArrayRef<std::string> words) {
    if (words.empty() || !llvm::is_contained({"-f", "-rf"}, llvm::StringRef(words.front())) ||
        !llvm::all_of(words.drop_front(), isTemporary))
      return makeError("it runs rm on more than its temporary files");
    for (const std::string &word : words.drop_front())
      temporaries.erase(word);
    return llvm::Error::success();
  }

  /// `word` with lit's own names for paths, and MLIR's for its runtime libraries, replaced.
  llvm::Expected<std::string> substituted(llvm::StringRef word) const {
    std::string text;
    for (size_t at; (at = word.find('%')) != llvm::StringRef::npos;) {
      text += word.take_front(at);
      word = word.drop_front(at + 1);
      llvm::StringRef name = word.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      llvm::StringRef library = name.drop_front(name.starts_with("native_") ? 7 : 0);
      if (word.consume_front("%") || word.empty() || llvm::isDigit(word.front()) ||
          word.starts_with("{{") || word.starts_with("[")) {
        text += '%';
        continue;
      }
      if (name == "s")
        text += plan.testPath;
      else if (name == "S" || name == "p")
        text += folder;
      else if (llvm::is_contained({"mlir_runner_utils", "mlir_c_runner_utils", "mlir_async_runtime",
                                   "mlir_float16_utils"},
                                  library))
        text += mlirLibrary(library);
      else
        return makeError("this file does not say what %{0} stands for", word.split(',').first);
      word = word.drop_front(name.size());
    }
    return text + word.str();
  }

  static llvm::Error append(LitCommand &command, llvm::Expected<std::string> word) {
    return std::move(word).moveInto(command.arguments.emplace_back());
  }

  llvm::Error appendOperand(LitCommand &command, llvm::StringRef word) const {
    if (!command.operand.empty())
      return makeError("{0} is given {1} beside its input", command.name, word);
    if (llvm::Error error = toRead(word).moveInto(command.operand))
      return error;
    return append(command, command.operand);
  }

  llvm::Error readProgram(LitCommand &command, llvm::ArrayRef<std::string> words) {
    llvm::StringRef program = withoutOurVersion(command.name);
    if (isOptTool(program) || (!opt.isStandIn() && command.name == request.optTool))
      return readOpt(command, words);
    if (program == "FileCheck")
      return readFileCheck(command, words);
    if (program == "mlir-runner" || program == "mlir-translate")
      return readLlvmTool(command, words);
    if (program != "cat" || words.size() > 1)
      return makeError("it runs {0}, which is not run here", command.name);
    command.kind = LitCommand::Cat;
    return words.empty() ? llvm::Error::success() : appendOperand(command, words.front());
  }

  llvm::Error readRedirections(LitCommand &command, const ShellCommand &written) {
    if (!written.input.empty())
      if (llvm::Error error = toRead(written.input).moveInto(command.input))
        return error;
    if (!written.output.empty())
      if (llvm::Error error = toWrite(written.output).moveInto(command.output))
        return error;
    command.errors = written.errors;
    if (!written.errors.empty() && written.errors != "&1")
      if (llvm::Error error = toWrite(written.errors).moveInto(command.errors))
        return error;
    for (const std::string &target : {command.output, command.errors})
      if (plan.files.contains(target) &&
          (target == command.input || command.output == command.errors ||
           llvm::is_contained(command.arguments, target)))
        return makeError("{0} uses one file twice", command.name);
    return llvm::Error::success();
  }

  llvm::Error checkOptName(llvm::StringRef name) {
    if (!optName.empty() && optName != name && !opt.isStandIn())
      return makeError("it runs both {0} and {1}, and --opt names one tool", optName, name);
    optName = name;
    if (!opt.isStandIn() || name == "tilescope-opt")
      return llvm::Error::success();
    if (name != "mlir-opt")
      return makeError("it runs {0}; name your build of that with --opt", name);
    if (llvm::StringRef unshared = unsharedNameIn(request.test.bytes); !unshared.empty())
      return makeError("{0} depends on how mlir-opt was built; name yours with --opt", unshared);
    return llvm::Error::success();
  }

  llvm::Error checkPass(const PassSpec &pass, bool asFlag) const {
    if (optName == "mlir-opt" && opt.isStandIn() &&
        (pass.name.starts_with("tile-") || findPreset(pass.name)))
      return makeError("{0} is a pass of tilescope-opt, and the line runs mlir-opt", pass.name);
    return opt.checkPass(pass, asFlag);
  }

  llvm::Error checkOptFlag(llvm::StringRef flag, llvm::StringRef value) const {
    if (flag == "pass-pipeline" || flag == "p") {
      llvm::Expected<std::vector<PassSpec>> passes = splitPipeline(value);
      if (!passes)
        return passes.takeError();
      for (const PassSpec &pass : *passes)
        if (llvm::Error error = checkPass(pass, false))
          return error;
      return llvm::Error::success();
    }
    if (flag == "load-pass-plugin" || flag == "load-dialect-plugin") {
      for (const std::string &plugin :
           flag == "load-pass-plugin" ? loaded.passPlugins : loaded.dialectPlugins)
        if (llvm::sys::fs::equivalent(plugin, value))
          return llvm::Error::success();
      return makeError("it loads a plugin; allow that with --{0}={1}", flag, value);
    }
    if (onlyShapesOutput(flag))
      return llvm::Error::success();
    return checkPass({{}, flag.str(), value.str()}, true);
  }

  /// Reads the arguments of a tool that takes one file, `-o`, and the flags that `check` admits.
  llvm::Error
  readArguments(LitCommand &command, llvm::ArrayRef<std::string> words,
                llvm::function_ref<llvm::Error(llvm::StringRef, llvm::StringRef)> check) {
    llvm::StringRef output;
    for (size_t at = 0; at < words.size(); ++at) {
      llvm::StringRef word = words[at];
      if (word == "-")
        continue;
      if (!word.consume_front("--") && !word.consume_front("-")) {
        if (llvm::Error error = appendOperand(command, word))
          return error;
        continue;
      }
      auto [flag, written] = word.split('=');
      bool takesNext = !word.contains('=') && at + 1 < words.size() && takesValue(flag);
      if (takesNext)
        written = words[++at];
      if (flag == "o") {
        output = written;
        continue;
      }
      llvm::Expected<std::string> value = substituted(written);
      if (llvm::Error error = value ? check(flag, *value) : value.takeError())
        return error;
      command.arguments.push_back("--" + flag.str() +
                                  (takesNext || word.contains('=') ? "=" + *value : ""));
    }
    if (output.empty() || output == "-")
      return llvm::Error::success();
    command.arguments.emplace_back("-o");
    return append(command, toWrite(output));
  }

  static bool takesValue(llvm::StringRef flag) {
    return flag.ends_with("-if-larger") ||
           llvm::is_contained({"o", "p", "pass-pipeline", "load-pass-plugin", "load-dialect-plugin",
                               "e", "entry-point-result", "shared-libs"},
                              flag);
  }

  llvm::Error readOpt(LitCommand &command, llvm::ArrayRef<std::string> words) {
    if (llvm::StringRef name = withoutOurVersion(command.name); name != optName)
      if (llvm::Error error = checkOptName(name))
        return error;
    return readArguments(command, words, std::bind_front(&Planner::checkOptFlag, this));
  }

  llvm::Error readLlvmTool(LitCommand &command, llvm::ArrayRef<std::string> words) {
    command.kind = LitCommand::LlvmTool;
    llvm::StringRef program = withoutOurVersion(command.name);
    auto check = [&](llvm::StringRef flag, llvm::StringRef) -> llvm::Error {
      if (llvm::is_contained({"mlir-to-llvmir", "split-input-file", "verify-diagnostics", "e",
                              "entry-point-result", "shared-libs", "O0", "O1", "O2", "O3", "mattr"},
                             flag))
        return llvm::Error::success();
      return makeError("{0}'s flag --{1} is not known here", program, flag);
    };
    if (llvm::Error error = readArguments(command, words, check))
      return error;
    command.path = stockProgram(program);
    return command.path.empty() ? makeError("{0} is not installed", program)
                                : llvm::Error::success();
  }

  llvm::Error readFileCheck(LitCommand &command, llvm::ArrayRef<std::string> words) const {
    command.kind = LitCommand::FileCheck;
    llvm::Expected<FileCheckArguments> written = readFileCheckArguments(words);
    if (!written)
      return written.takeError();
    llvm::StringRef checks = written->checkFile, input = written->inputFile;
    bool isBeside = checks.starts_with("%S/") || checks.starts_with("%p/");
    for (const std::string &word : words) {
      bool namesInput = !input.empty() && input.end() == word.data() + word.size();
      if (namesInput && input != "-") {
        if (llvm::Error error = toRead(input).moveInto(command.operand))
          return error;
        command.arguments.push_back(word);
      } else if (llvm::Error error = append(command, checks.data() == word.data() && !isBeside
                                                         ? toRead(word)
                                                         : substituted(word))) {
        return error;
      }
    }
    return llvm::Error::success();
  }

  const LitRequest &request;
  const OptProgram &opt;
  const Dialects &loaded;
  std::string folder, optName;
  /// The path of each `%t...` that has been written.
  llvm::StringMap<std::string> temporaries;
};

} // namespace

llvm::Expected<LitPlan> planScript(const LitScript &script, const LitRequest &request,
                                   const OptProgram &opt, const Dialects &loaded) {
  if (!script.doubt.empty())
    return llvm::createStringError(script.doubt);
  Planner planner(request, opt, loaded);
  for (const RunDirective &directive : script.directives)
    for (const ShellCommand &command : splitShellLine(directive.text))
      if (llvm::Error error = planner.add(command, directive.line))
        return error;

  const std::vector<LitCommand> &commands = planner.plan.commands;
  if (!llvm::is_contained(llvm::map_range(commands, std::mem_fn(&LitCommand::kind)),
                          LitCommand::FileCheck))
    return makeError("it does not run FileCheck itself");
  for (const LitCommand &command : commands)
    if (command.name.starts_with("mlir-runner") && !request.trusted)
      return llvm::make_error<NeedsTrust>(
          refusalOf({{}, command.name, ""}, "runs the file's code"));
  return std::move(planner.plan);
}

} // namespace tilescope
