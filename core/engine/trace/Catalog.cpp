// MLIR lists its passes and their options only as help text.
#include "core/engine/trace/Catalog.h"

#include "core/engine/CapturedOutput.h"
#include "core/engine/Pipelines.h"
#include "core/engine/trace/Tracing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "mlir/Pass/PassRegistry.h"

#include <unistd.h>

namespace tilescope {

static const mlir::PassRegistryEntry *lookUp(llvm::StringRef name) {
  if (const mlir::PassRegistryEntry *pipeline = mlir::PassPipelineInfo::lookup(name))
    return pipeline;
  return mlir::PassInfo::lookup(name);
}

std::vector<std::string> registeredPassNames() {
  std::string help = captureOutput(STDOUT_FILENO, mlir::printRegisteredPasses);
  std::set<std::string> names;
  for (llvm::StringRef line : llvm::split(help, '\n')) {
    llvm::StringRef name = llvm::getToken(line).first;
    if (name.consume_front("--") && lookUp(name))
      names.insert(name.str());
  }
  // Pipelines are listed only as the flags of a command line.
  static const mlir::PassPipelineCLParser flags("", "");
  for (llvm::StringRef flag : llvm::make_first_range(llvm::cl::getRegisteredOptions()))
    if (lookUp(flag))
      names.insert(flag.str());
  return {names.begin(), names.end()};
}

static std::vector<PassOption> optionsOf(const mlir::PassRegistryEntry &entry) {
  std::string help =
      captureOutput(STDOUT_FILENO, [&] { entry.printHelpStr(0, entry.getOptionWidth() + 200); });
  std::vector<PassOption> options;
  for (llvm::StringRef line : llvm::drop_begin(llvm::split(help, '\n'))) {
    auto [head, description] = line.split(" - ");
    head = head.trim();
    if (!description.empty() && head.consume_front("-")) {
      auto [name, hint] = head.ltrim('-').split('=');
      options.push_back({name.str(), hint.str(), description.trim().str()});
    } else if (!options.empty() && head.consume_front("=")) {
      options.back().choices.push_back(head.str());
    } else if (!options.empty() && !line.trim().empty()) {
      options.back().description += " " + line.trim().str();
    }
  }
  for (const auto &[name, value] : defaultOptions(entry.getPassArgument()))
    for (PassOption &option : options)
      if (option.name == name)
        option.defaultValue = value;
  return options;
}

llvm::Expected<CatalogRequest::Answer> listPasses(Engine &engine, const CatalogRequest &) {
  engine.client.announce("listing the passes");
  if (llvm::Error error = engine.makeContext().takeError())
    return error;
  CatalogRequest::Answer entries;
  for (const std::string &name : registeredPassNames()) {
    const mlir::PassRegistryEntry &entry = *lookUp(name);
    entries.push_back({name, entry.getPassDescription().trim().str(),
                       mlir::PassPipelineInfo::lookup(name) != nullptr, optionsOf(entry)});
  }
  return entries;
}

} // namespace tilescope
