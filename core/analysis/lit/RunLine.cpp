#include "core/analysis/lit/RunLine.h"

#include "core/analysis/PipelineText.h"
#include "core/model/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <map>

namespace tilescope {
namespace {

constexpr size_t commandLengthLimit = 1 << 20, runLineLimit = 1000;

using Words = std::vector<std::string>;

struct Directive {
  bool isRun;
  std::string text;
};

/// Each `// RUN:`, `// DEFINE:` and `// REDEFINE:`, with its continuations.
std::vector<Directive> readDirectives(llvm::StringRef source) {
  std::vector<Directive> directives;
  bool continued = false;
  for (size_t at = source.find("//");
       at != llvm::StringRef::npos && directives.size() < 10 * runLineLimit;
       at = source.find("//", at)) {
    llvm::StringRef line = source.substr(at).split('\n').first;
    at += line.size();
    line = line.ltrim("/ \t").rtrim();
    bool isRun = line.consume_front("RUN:");
    if (!isRun && !line.consume_front("DEFINE:") && !line.consume_front("REDEFINE:"))
      continue;
    if (!continued || directives.back().isRun != isRun)
      directives.push_back({isRun, ""});
    continued = line.consume_back("\\");
    directives.back().text += line;
  }
  return directives;
}

using Definitions = std::map<std::string, std::string, std::less<>>;

/// Appends `text` with its substitutions made. False where they refer to themselves, or use up the
/// file's `budget` of bytes.
bool substitute(llvm::StringRef text, const Definitions &definitions, std::string &out,
                size_t &budget, int depth = 0) {
  constexpr int depthLimit = 20;
  constexpr size_t nameLimit = 100;
  for (size_t at; (at = text.find("%{")) != llvm::StringRef::npos;) {
    llvm::StringRef name = text.substr(at, nameLimit);
    auto found = definitions.find(name.take_front(name.find('}') + 1));
    bool known = found != definitions.end() && !found->first.empty();
    out += text.take_front(known ? at : at + 2);
    text = text.drop_front(at + (known ? found->first.size() : 2));
    if (!known)
      continue;
    if (depth == depthLimit || found->second.size() >= budget)
      return false;
    budget -= found->second.size() + 1;
    if (!substitute(found->second, definitions, out, budget, depth + 1))
      return false;
  }
  out += text;
  return true;
}

/// The commands of a shell line, without wrappers such as `not` and without redirections.
std::vector<Words> splitCommands(llvm::StringRef line) {
  std::vector<llvm::StringRef> pieces;
  char quote = 0;
  size_t start = 0;
  for (auto [at, c] : llvm::enumerate(line)) {
    if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? 0 : c;
    } else if (!quote &&
               (c == '|' || c == ';' || (c == '&' && !line.take_front(at).ends_with(">")))) {
      pieces.push_back(line.slice(start, at));
      start = at + 1;
    }
  }
  pieces.push_back(line.substr(start));

  std::vector<Words> commands;
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  for (llvm::StringRef piece : pieces) {
    llvm::SmallVector<const char *> tokens;
    llvm::cl::TokenizeGNUCommandLine(piece, saver, tokens);
    auto isWrapper = [](llvm::StringRef word) {
      return word == "not" || word == "env" || word == "--crash" || word.contains('=');
    };
    Words words(llvm::find_if_not(tokens, isWrapper), tokens.end());
    if (!words.empty())
      commands.push_back(std::move(words));
  }
  return commands;
}

bool isOptTool(llvm::StringRef program) {
  llvm::StringRef name = llvm::sys::path::filename(program);
  return name.ends_with("-opt") || name.ends_with("_opt") || name.contains("-opt-");
}

/// Whether a flag of an opt tool is something other than a pass.
bool isToolFlag(llvm::StringRef flag) {
  bool byPrefix = llvm::any_of(std::array{"mlir-", "verify-", "emit-bytecode", "debug", "load-",
                                          "log-", "remark", "irdl-file"},
                               [&](const char *prefix) { return flag.starts_with(prefix); });
  return byPrefix || llvm::is_contained({"", "o", "color", "no-implicit-module", "run-reproducer",
                                         "dump-pass-pipeline", "output-split-marker", "stats",
                                         "elide-resource-data-from-bytecode"},
                                        flag);
}

/// Calls `visit` with each flag and its value. Some flags take the next word as their value.
void forEachFlag(const Words &words,
                 llvm::function_ref<void(llvm::StringRef, llvm::StringRef)> visit) {
  for (size_t at = 1; at < words.size(); ++at) {
    llvm::StringRef word = words[at];
    if (!word.starts_with("-"))
      continue;
    auto [flag, value] = word.ltrim('-').split('=');
    bool takesNext = llvm::is_contained({"pass-pipeline", "p", "e", "o", "entry-function"}, flag);
    if (takesNext && !word.contains('=') && at + 1 < words.size())
      value = words[++at];
    visit(flag, value);
  }
}

void readOptCommand(const Words &words, RunLine &run) {
  auto append = [&](const std::string &pass) {
    run.pipeline += (run.pipeline.empty() ? "" : ",") + pass;
  };
  forEachFlag(words, [&](llvm::StringRef flag, llvm::StringRef value) {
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
  });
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

void readCommands(llvm::StringRef line, std::vector<RunLine> &runs) {
  std::vector<Words> commands = splitCommands(line);
  auto readsTheFile = [](const Words &words) {
    return words.front() != "FileCheck" && llvm::is_contained(words, "%s");
  };
  auto first = llvm::find_if(commands, readsTheFile);
  if (first != commands.end()) {
    runs.emplace_back();
    if (llvm::none_of(commands, [](const Words &words) { return isOptTool(words.front()); }))
      runs.back().problem = formatText("it runs {0}, which is not an opt tool", first->front());
  }
  if (runs.empty())
    return;

  RunLine &run = runs.back();
  for (const Words &words : commands) {
    if (isOptTool(words.front()))
      readOptCommand(words, run);
    else if (llvm::StringRef(words.front()).contains("run") ||
             llvm::StringRef(words.front()).contains("lli"))
      forEachFlag(words, [&](llvm::StringRef flag, llvm::StringRef value) {
        if ((flag == "e" || flag == "entry-function") && run.entry.empty())
          run.entry = value;
      });
  }
}

} // namespace

std::vector<RunLine> readRunLines(llvm::StringRef source, llvm::StringRef folder) {
  std::vector<RunLine> runs;
  Definitions definitions;
  size_t budget = commandLengthLimit;
  for (Directive &directive : readDirectives(source)) {
    if (!directive.isRun) {
      auto [name, value] = llvm::StringRef(directive.text).split('=');
      definitions[name.trim().str()] = value.trim();
    } else if (std::string line; substitute(directive.text, definitions, line, budget)) {
      readCommands(line, runs);
    } else {
      runs.push_back({.problem = "its substitutions never end"});
      break;
    }
    if (runs.size() >= runLineLimit)
      break;
  }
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
