// The commands that give a run the user's own passes: a plugin, or an opt tool.
#include "app/gui/Extensions.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/FileDialog.h"
#include "core/session/feeds/MappedFile.h"
#include "core/session/queries/SavedInputs.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope::gui {
namespace {

/// A library says what it is a plugin of by the functions that it exports, and may be both.
llvm::Error loadPlugin(App &app, const std::string &path) {
  auto library = mapFile(path);
  if (!library)
    return library.takeError();
  llvm::StringRef bytes = (*library)->getBuffer();
  OpenOptions options = currentOptions(*app.run());
  bool isPlugin = false;
  for (auto [function, list] :
       {std::pair("mlirGetDialectPluginInfo", &options.dialects.dialectPlugins),
        std::pair("mlirGetPassPluginInfo", &options.dialects.passPlugins)})
    if (bytes.starts_with("\177ELF") && bytes.contains(function)) {
      isPlugin = true;
      if (!llvm::is_contained(*list, fullPathOf(path)))
        list->push_back(fullPathOf(path));
    }
  if (!isPlugin)
    return makeError("{0} is no MLIR plugin: that is a shared library with mlirGetPassPluginInfo "
                     "or mlirGetDialectPluginInfo",
                     path);
  app.open(std::move(options));
  return llvm::Error::success();
}

llvm::Error useTool(App &app, const std::string &path) {
  if (!llvm::sys::fs::can_execute(path))
    return makeError("{0} is not a program", path);
  OpenOptions options = currentOptions(*app.run());
  options.optTool = fullPathOf(path);
  app.open(std::move(options));
  return llvm::Error::success();
}

void choose(App &app, std::string title, llvm::Error (*use)(App &, const std::string &)) {
  chooseFile(app, {.title = std::move(title),
                   .chosen = [&app, use](const std::string &path) -> llvm::Error {
                     return app.run() ? use(app, path) : llvm::Error::success();
                   }});
}

bool usesOwnCode(App &app) {
  if (!app.run())
    return false;
  const OpenOptions &options = app.run()->options();
  return !options.optTool.empty() || !options.dialects.passPlugins.empty() ||
         !options.dialects.dialectPlugins.empty();
}

void unload(App &app) {
  OpenOptions options = currentOptions(*app.run());
  options.dialects = {options.dialects.allowUnregistered};
  options.optTool.clear();
  app.open(std::move(options));
}

Commands commands{{.id = "pipeline.plugin",
                   .menu = "Pipeline",
                   .title = "Load a plugin…",
                   .run = [](App &app) { choose(app, "Load a plugin", loadPlugin); },
                   .order = 400},
                  {.id = "pipeline.optTool",
                   .menu = "Pipeline",
                   .title = "Use your own opt tool…",
                   .run = [](App &app) { choose(app, "Use your own opt tool", useTool); },
                   .order = 401},
                  {.id = "pipeline.unload",
                   .menu = "Pipeline",
                   .title = "Go without plugins and tool",
                   .run = unload,
                   .enabled = usesOwnCode,
                   .order = 402}};

} // namespace
} // namespace tilescope::gui
