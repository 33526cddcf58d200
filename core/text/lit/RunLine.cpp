#include "core/text/lit/RunLine.h"

#include "core/base/Error.h"
#include "core/text/OptCommand.h"
#include "core/text/PipelineText.h"
#include "core/text/lit/Directives.h"
#include "core/text/lit/ShellLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <map>

namespace tilescope {
namespace {

constexpr size_t commandLengthLimit = 1 << 20, runLineLimit = 1000, nameLimit = 100;

using Words = std::vector<std::string>;

/// Whether a word is, or quotes a command that starts with, an opt tool.
bool startsOptTool(llvm::StringRef word) { return isOptTool(llvm::getToken(word).first); }

/// Whether lit's configuration, a shell or the tool would put other words in the place of this one.
/// Lit's own names for paths, such as `%s` and `%t.1`, stay one word.
bool isPlaceholder(llvm::StringRef word) {
  if (!word.consume_front("%"))
    return word.find_first_of("$@`") == 0;
  llvm::StringRef name = word.take_while([](char c) { return llvm::isAlpha(c) || c == '_'; });
  return !llvm::is_contained({"s", "S", "p", "t", "T"}, name);
}

/// A command's flags with their values, and the words that belong to no flag.
struct Arguments {
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> flags;
  std::vector<llvm::StringRef> files;

  explicit Arguments(const Words &words) {
    for (size_t at = 1; at < words.size(); ++at) {
      llvm::StringRef word = words[at];
      if (!word.starts_with("-")) {
        files.push_back(word);
        continue;
      }
      auto [flag, value] = word.ltrim('-').split('=');
      bool takesNext = llvm::is_contained({"pass-pipeline", "p", "e", "o", "entry-function",
                                           "load-pass-plugin", "load-dialect-plugin", "irdl-file"},
                                          flag);
      if (takesNext && !word.contains('=') && at + 1 < words.size())
        value = words[++at];
      flags.emplace_back(flag, value);
    }
  }

  /// Empty where the flag is absent.
  llvm::StringRef valueOf(llvm::StringRef name) const {
    auto found = llvm::find_if(flags, [&](const auto &flag) { return flag.first == name; });
    return found == flags.end() ? "" : found->second;
  }
};

void readOptCommand(const Arguments &arguments, RunLine &run) {
  auto append = [&](const std::string &pass) {
    run.pipeline += (run.pipeline.empty() ? "" : ",") + pass;
  };
  for (auto [flag, value] : arguments.flags) {
    if (flag == "allow-unregistered-dialect") {
      run.allowUnregistered = true;
    } else if (flag == "verify-diagnostics") {
      run.verifyDiagnostics = true;
    } else if (flag == "split-input-file") {
      run.splitMarker = value.empty() ? "// -----" : value;
    } else if (flag == "pass-pipeline" || flag == "p") {
      llvm::Expected<std::vector<PassSpec>> passes = splitPipeline(value);
      if (!passes)
        run.problem = llvm::toString(passes.takeError());
      else if (!passes->empty())
        append(passListText(*passes));
    } else if (!isToolFlag(flag)) {
      append(PassSpec{{}, flag.str(), value.trim().str()}.text());
    }
  }
}

/// Quotes each path that starts with `%p` or `%S`, since the folder's name may hold spaces.
std::string withFolder(llvm::StringRef pipeline, llvm::StringRef folder) {
  std::string result;
  for (size_t at;
       (at = pipeline.find('%')) != llvm::StringRef::npos && result.size() < commandLengthLimit;) {
    llvm::StringRef path = pipeline.substr(at);
    bool relative = path.starts_with("%p/") || path.starts_with("%S/");
    path = path.take_front(relative ? path.find_first_of(" ,}") : 1);
    result += pipeline.take_front(at);
    result += relative ? formatText("\"{0}{1}\"", folder, path.drop_front(2)) : "%";
    pipeline = pipeline.drop_front(at + path.size());
  }
  return result + pipeline.str();
}

/// Follows the file's IR from command to command, through pipes and temporary files. Each way that
/// it takes through opt tools is one `RunLine`.
class FlowReader {
public:
  void read(llvm::StringRef line, uint32_t index) {
    directive = index;
    std::optional<Flow> previous;
    for (const ShellCommand &command : splitShellLine(line)) {
      if (full())
        return;
      Arguments arguments(command.words);
      if (!isOptTool(command.words.front()))
        joinRunsReadBy(command, arguments);
      previous = follow(command, arguments, inputOf(command, arguments, previous));
      if (previous)
        join(*previous);
      if (previous && !command.errors.empty())
        messages[command.errors] = *previous;
      for (llvm::StringRef path : {llvm::StringRef(command.output), arguments.valueOf("o")})
        if (previous && !path.empty() && path != "-")
          written[path.str()] = *previous;
        else
          written.erase(path.str());
    }
  }

  bool full() const { return runs.size() >= runLineLimit || copiedBytes > commandLengthLimit; }

  std::vector<RunLine> runs;

private:
  /// What a pipe or a file holds.
  struct Flow {
    /// Absent while it is the file itself.
    std::optional<size_t> run;
    /// How much of that run's pipeline it has been through.
    size_t pipelineLength = 0;
    /// A program that has changed it in a way that cannot be followed, or empty.
    std::string changedBy;
    /// The directive whose opt tool wrote it.
    uint32_t directive = 0;
  };

  void join(const Flow &flow) {
    if (!flow.run)
      return;
    std::vector<uint32_t> &directives = runs[*flow.run].directives;
    if (directives.empty() || directives.back() != directive)
      directives.push_back(directive);
  }

  void joinRunsReadBy(const ShellCommand &command, const Arguments &arguments) {
    std::vector<llvm::StringRef> paths = arguments.files;
    llvm::append_values(paths, command.input, arguments.valueOf("input-file"));
    for (llvm::StringRef path : paths)
      for (const auto *files : {&written, &messages})
        if (auto found = files->find(path); found != files->end())
          join(found->second);
  }

  std::optional<Flow> inputOf(const ShellCommand &command, const Arguments &arguments,
                              const std::optional<Flow> &previous) const {
    std::vector<llvm::StringRef> paths = arguments.files;
    paths.emplace_back(command.input);
    for (llvm::StringRef path : paths) {
      if (path == "%s")
        return Flow();
      if (auto found = written.find(path); found != written.end())
        return found->second;
    }
    return command.piped ? previous : std::nullopt;
  }

  std::optional<Flow> follow(const ShellCommand &command, const Arguments &arguments,
                             std::optional<Flow> flow) {
    llvm::StringRef program = command.words.front();
    if (isOptTool(program))
      return followOptTool(program, arguments, flow);
    if (program.contains_insensitive("FileCheck"))
      return std::nullopt;
    if (program == "cat" || program == "tee")
      return flow;
    auto quotesOptCommand = [](llvm::StringRef word) {
      return word.contains("%s") && startsOptTool(word);
    };
    if (!flow && llvm::any_of(arguments.files, quotesOptCommand))
      flow = Flow();
    if (flow && !flow->run) {
      bool mayBeOptTool = program.starts_with("%{") || program.starts_with("$");
      flow->run = runs.size();
      runs.push_back({.problem = formatText("it runs {0}, which is not an opt tool", program),
                      .hasPasses = mayBeOptTool || llvm::any_of(arguments.files, startsOptTool)});
    }
    if ((program.contains("run") || program.contains("lli")) && !runs.empty()) {
      RunLine &run = flow ? runs[*flow->run] : runs.back();
      for (llvm::StringRef flag : {"e", "entry-function"})
        if (run.entry.empty())
          run.entry = arguments.valueOf(flag);
    }
    if (flow)
      flow->changedBy = program.take_front(nameLimit);
    return flow;
  }

  std::optional<Flow> followOptTool(llvm::StringRef program, const Arguments &arguments,
                                    const std::optional<Flow> &flow) {
    size_t index = flow && flow->run ? *flow->run : runs.size();
    if (index == runs.size()) {
      runs.emplace_back();
    } else if (runs[index].pipeline.size() != flow->pipelineLength) {
      // Another command has gone on from the same output already.
      RunLine branch = runs[index];
      copiedBytes += branch.pipeline.size() + branch.problem.size();
      branch.pipeline.resize(flow->pipelineLength);
      branch.entry.clear();
      llvm::erase_if(branch.directives, [&](uint32_t each) { return each > flow->directive; });
      index = runs.size();
      runs.push_back(std::move(branch));
    }
    RunLine &run = runs[index];
    size_t lengthBefore = run.pipeline.size();
    readOptCommand(arguments, run);
    auto placeholder = llvm::find_if(arguments.files, [&](llvm::StringRef word) {
      return isPlaceholder(word) && !written.contains(word);
    });
    bool hidesFlags = placeholder != arguments.files.end();
    bool addsPasses = hidesFlags || run.pipeline.size() > lengthBefore;
    if (!flow && !addsPasses) {
      runs.pop_back();
      return std::nullopt;
    }
    if (hidesFlags)
      run.problem = formatText("this file does not say what {0} stands for",
                               placeholder->take_front(nameLimit));
    else if (!flow)
      run.problem = formatText("its {0} does not read this file, which lit calls %s", program);
    else if (!flow->changedBy.empty() && addsPasses)
      run.problem = formatText("the IR goes through {0} on its way", flow->changedBy);
    run.hasPasses = true;
    return Flow{index, run.pipeline.size(), flow ? flow->changedBy : "", directive};
  }

  /// The files that hold a command's output, and those that hold its errors.
  std::map<std::string, Flow, std::less<>> written, messages;
  size_t copiedBytes = 0;
  uint32_t directive = 0;
};

} // namespace

bool isOptTool(llvm::StringRef program) {
  llvm::StringRef name = llvm::sys::path::filename(program);
  return name.ends_with("-opt") || name.ends_with("_opt") || name.contains("-opt-");
}

std::vector<RunLine> readRunLines(llvm::StringRef source, llvm::StringRef folder) {
  FlowReader reader;
  Directives directives = readDirectives(source);
  for (uint32_t index = 0; index < directives.runs.size() && !reader.full(); ++index)
    reader.read(directives.runs[index].text, index);
  if (directives.endless && !reader.full())
    reader.runs.push_back({.problem = "its substitutions never end", .hasPasses = true});
  std::vector<RunLine> runs = std::move(reader.runs);
  for (RunLine &run : runs)
    if (run.pipeline.empty())
      run.pipeline = "none";
    else if (run.pipeline.starts_with("builtin.module(") || run.pipeline.starts_with("any("))
      run.pipeline = "builtin.module(" + run.pipeline + ")"; // That one is not the root.
  for (RunLine &run : runs)
    run.pipeline = withFolder(run.pipeline, folder.empty() ? "." : folder);
  return runs;
}

} // namespace tilescope
