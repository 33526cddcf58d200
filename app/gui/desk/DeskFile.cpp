#include "app/gui/desk/DeskFile.h"

#include "core/base/WriteWhole.h"
#include "core/protocol/StoredJson.h"
#include "core/session/Original.h"
#include "core/session/queries/Provenance.h"
#include "core/session/queries/SavedInputs.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace tilescope::gui {
namespace {

namespace fs = llvm::sys::fs;

std::vector<std::string> fullPathsOf(std::vector<std::string> paths) {
  for (std::string &path : paths)
    path = fullPathOf(path);
  return paths;
}

llvm::json::Object objectAt(const llvm::json::Object &fields, llvm::StringRef key) {
  const llvm::json::Object *found = fields.getObject(key);
  return found ? *found : llvm::json::Object();
}

} // namespace

RunRecipe RunRecipe::of(const OpenOptions &options) {
  // A bare name is looked for on the PATH.
  bool toolIsPath = llvm::StringRef(options.optTool).contains('/');
  return {options.pipeline,
          options.runLine,
          options.chunk,
          options.target,
          options.entry,
          options.against ? fullPathOf(options.against->name) : "",
          options.dialects.allowUnregistered,
          fullPathsOf(options.dialects.dialectPlugins),
          fullPathsOf(options.dialects.passPlugins),
          toolIsPath ? fullPathOf(options.optTool) : options.optTool,
          options.trustFile,
          options.mlir};
}

llvm::Expected<OpenOptions> RunRecipe::applyTo(OpenOptions given) const {
  given.pipeline = pipeline;
  given.runLine = runLine;
  given.chunk = chunk;
  given.target = target;
  given.entry = entry;
  given.dialects = {allowUnregistered, dialectPlugins, passPlugins};
  given.optTool = optTool;
  given.trustFile = trustFile;
  given.mlir = mlir;
  if (against == of(given).against)
    return given;
  given.against.reset();
  if (!against.empty())
    if (llvm::Error error = readOriginal(against, given).moveInto(given.against))
      return error;
  return given;
}

std::vector<std::string> RunRecipe::codeBeyond(const RunRecipe &given) const {
  std::vector<std::string> code;
  for (const std::string &plugin : llvm::concat<const std::string>(dialectPlugins, passPlugins))
    if (!llvm::is_contained(given.dialectPlugins, plugin) &&
        !llvm::is_contained(given.passPlugins, plugin))
      code.push_back("The plugin " + plugin);
  if (!optTool.empty() && optTool != given.optTool)
    code.push_back("The program " + optTool);
  if (trustFile && !given.trustFile)
    code.emplace_back("Trust in the file, which may then start programs and write files");
  return code;
}

std::string deskPathOf(const std::string &input) {
  llvm::SmallString<256> real, folder;
  bool lasts = fs::is_regular_file(input) || fs::is_directory(input);
  if (input == "-" || !lasts || fs::real_path(input, real) ||
      !llvm::sys::path::user_config_directory(folder))
    return "";
  return (folder + "/tilescope/desks/" + digestOf(real) + ".json").str();
}

DeskFile readDesk(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  llvm::json::Object fields =
      parseStoredObject(file ? (*file)->getBuffer() : "").value_or(llvm::json::Object());
  DeskFile desk{{}, objectAt(fields, "kept"), fields.getString("trace").value_or("").str()};
  if (const llvm::json::Array *runs = fields.getArray("runs"))
    for (const llvm::json::Value &json : *runs)
      if (const llvm::json::Object *run = json.getAsObject())
        desk.runs.push_back({fromStored<RunRecipe>(json), objectAt(*run, "kept"),
                             run->getBoolean("current").value_or(false)});
  return desk;
}

std::string textOf(const DeskFile &desk, const std::string &input) {
  llvm::json::Array runs;
  for (const RememberedRun &run : desk.runs)
    runs.push_back(jsonFields(run.recipe,
                              {{"kept", llvm::json::Object(run.parts)}, {"current", run.current}}));
  return formatText("{0:2}\n", toJson(jsonObject({{"input", fullPathOf(input)},
                                                  {"runs", std::move(runs)},
                                                  {"kept", llvm::json::Object(desk.parts)},
                                                  {"trace", desk.traceDigest}})));
}

llvm::Error writeDesk(const std::string &path, llvm::StringRef text) {
  if (std::error_code error = fs::create_directories(llvm::sys::path::parent_path(path)))
    return llvm::createFileError(path, error);
  return writeWhole(path, text);
}

} // namespace tilescope::gui
