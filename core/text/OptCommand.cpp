#include "core/text/OptCommand.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

std::string shellWord(llvm::StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char c) {
        return llvm::isAlnum(c) || llvm::StringRef("_-./").contains(c);
      }))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::vector<std::string> dialectFlags(const Dialects &dialects) {
  std::vector<std::string> flags;
  if (dialects.allowUnregistered)
    flags.emplace_back("--allow-unregistered-dialect");
  for (const std::string &plugin : dialects.dialectPlugins)
    flags.push_back("--load-dialect-plugin=" + plugin);
  for (const std::string &plugin : dialects.passPlugins)
    flags.push_back("--load-pass-plugin=" + plugin);
  return flags;
}

std::vector<std::string> passFlags(llvm::ArrayRef<PassSpec> passes, const Dialects &dialects) {
  // Only passes given as flags are nested under the ops that they need, but a plugin's get no flag.
  bool hasPlugins = !dialects.passPlugins.empty() || !dialects.dialectPlugins.empty();
  if (llvm::any_of(passes,
                   [&](const PassSpec &pass) { return hasPlugins || !pass.anchors.empty(); }))
    return {"--pass-pipeline=" + pipelineText(passes)};
  std::vector<std::string> flags;
  for (const PassSpec &pass : passes)
    flags.push_back("--" + pass.name + (pass.options.empty() ? "" : "=" + pass.options));
  return flags;
}

std::string shellFlags(llvm::ArrayRef<std::string> flags) {
  std::string text;
  for (llvm::StringRef flag : flags) {
    auto [name, value] = flag.split('=');
    text += " " + shellWord(name) + (value.empty() ? "" : "=" + shellWord(value));
  }
  return text;
}

std::string optToolFor(llvm::ArrayRef<PassSpec> passes, const Dialects &dialects,
                       llvm::StringRef tool) {
  bool ours =
      llvm::any_of(passes, [](const PassSpec &pass) { return pass.name.starts_with("tile-"); });
  std::string command = !tool.empty() ? shellWord(tool) : ours ? "tilescope-opt" : "mlir-opt";
  return command + shellFlags(dialectFlags(dialects));
}

static std::string toolAndFile(const Program &program, llvm::ArrayRef<PassSpec> passes,
                               llvm::StringRef path) {
  std::string file = (path.starts_with("-") ? "./" : "") + path.str();
  return optToolFor(passes, program.dialects) + " " + (path == "<stdin>" ? "-" : shellWord(file));
}

std::string optCommand(const Trace &trace, uint32_t step) {
  auto passes = llvm::ArrayRef(trace.program.passes).take_front(step);
  return formatText(
      "{0}{1} --pass-pipeline={2}", toolAndFile(trace.program, passes, trace.program.source.name),
      trace.choice.chunk ? " --split-input-file" : "", shellWord(pipelineText(passes)));
}

std::string reproducerCommand(const Trace &trace, uint32_t first, uint32_t last,
                              llvm::StringRef path) {
  auto passes = llvm::ArrayRef(trace.program.passes).take_front(last).drop_front(first - 1);
  return toolAndFile(trace.program, passes, path) + " --run-reproducer";
}

bool isToolFlag(llvm::StringRef flag) {
  bool byPrefix = llvm::any_of(std::array{"mlir-", "verify-", "emit-bytecode", "debug", "load-",
                                          "log-", "remark", "irdl-file"},
                               [&](const char *prefix) { return flag.starts_with(prefix); });
  return byPrefix || llvm::is_contained({"", "o", "color", "no-implicit-module", "run-reproducer",
                                         "dump-pass-pipeline", "output-split-marker", "stats",
                                         "elide-resource-data-from-bytecode"},
                                        flag);
}

ToolCatalog::ToolCatalog(llvm::StringRef help) {
  llvm::StringSet<> *section = &passes;
  for (llvm::StringRef line : llvm::split(help, '\n'))
    if (line.trim() == "Pass Pipelines:")
      section = &pipelines;
    else if (line.consume_front("      --"))
      section->insert(llvm::getToken(line).first);
}

} // namespace tilescope
