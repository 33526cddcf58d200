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

std::string optToolFor(llvm::ArrayRef<PassSpec> passes, const Dialects &dialects,
                       llvm::StringRef tool) {
  bool ours =
      llvm::any_of(passes, [](const PassSpec &pass) { return pass.name.starts_with("tile-"); });
  std::string command = !tool.empty() ? shellWord(tool) : ours ? "tilescope-opt" : "mlir-opt";
  if (dialects.allowUnregistered)
    command += " --allow-unregistered-dialect";
  for (const std::string &plugin : dialects.dialectPlugins)
    command += " --load-dialect-plugin=" + shellWord(plugin);
  for (const std::string &plugin : dialects.passPlugins)
    command += " --load-pass-plugin=" + shellWord(plugin);
  return command;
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
