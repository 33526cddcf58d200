#include "core/engine/Engine.h"

#include "passes/common/Upstream.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

namespace tilescope {

Engine::Engine(Client &client) : client(client) { registerUpstream(registry); }

llvm::Error Engine::loadPlugins() {
  for (const std::string &path : program.dialects.dialectPlugins) {
    if (dialectsLoaded.contains(path))
      continue;
    llvm::Expected<mlir::DialectPlugin> plugin = mlir::DialectPlugin::load(path);
    if (!plugin)
      return plugin.takeError();
    plugin->registerDialectRegistryCallbacks(registry);
    dialectsLoaded.insert(path);
  }
  for (const std::string &path : program.dialects.passPlugins) {
    if (passesLoaded.contains(path))
      continue;
    llvm::Expected<mlir::PassPlugin> plugin = mlir::PassPlugin::load(path);
    if (!plugin)
      return plugin.takeError();
    plugin->registerPassRegistryCallbacks();
    passesLoaded.insert(path);
  }
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<mlir::MLIRContext>> Engine::makeContext() {
  if (llvm::Error error = loadPlugins())
    return error;
  auto context = std::make_unique<mlir::MLIRContext>(registry);
  context->allowUnregisteredDialects(program.dialects.allowUnregistered);
  return context;
}

llvm::Error Engine::load(const Program &next, const DiagnosticCollector::Sink &sink) {
  loaded.reset();
  setInputFile(next.source.name);
  llvm::Expected<std::unique_ptr<mlir::MLIRContext>> context = makeContext();
  if (!context)
    return context.takeError();
  return Replay::load(std::move(*context), next, client, sink).moveInto(loaded);
}

llvm::Expected<Replay &> Engine::replay() {
  if (!loaded || !loaded->adopt(program))
    if (llvm::Error error = load(program))
      return error;
  return *loaded;
}

} // namespace tilescope
