#include "core/session/queries/SavedInputs.h"

#include "core/base/WriteWhole.h"
#include "core/protocol/StoredJson.h"
#include "core/session/feeds/MappedFile.h"
#include "core/session/queries/Provenance.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {
namespace {

/// Starts both the key of a file's contents in a trace and the argument that stands for it. A
/// digest follows.
constexpr llvm::StringLiteral dataPrefix = "data ";

struct SavedInputs {
  std::string entry;
  std::vector<std::string> inputs;
  uint64_t seed = 0;
  std::vector<std::string> sharedLibraries;
  BackendId backend;
  std::string grid, block;
  ToleranceChoice tolerance;
  std::vector<uint32_t> vectorLengths;
  TILESCOPE_FIELDS(entry, inputs, seed, sharedLibraries, backend, grid, block, tolerance,
                   vectorLengths)
};

/// The name comes from a digest of ours, so a trace cannot choose where its data is written.
std::string cachedPathOf(llvm::StringRef key) {
  llvm::SmallString<128> folder;
  if (!llvm::sys::path::cache_directory(folder))
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  return (folder + "/tilescope/inputs/" + digestOf(key) + ".npy").str();
}

} // namespace

std::string fullPathOf(const std::string &path) {
  llvm::SmallString<256> full(path);
  if (!llvm::sys::fs::is_regular_file(path) || llvm::sys::fs::make_absolute(full))
    return path;
  return full.str().str();
}

llvm::json::Value saveInputs(const RunSettings &settings) {
  const ExecutionSettings &from = settings.execution;
  SavedInputs saved{from.entry,           from.inputs,        from.seed,
                    from.sharedLibraries, from.backend,       from.grid,
                    from.block,           settings.tolerance, settings.vectorLengths};
  for (std::string &input : saved.inputs)
    if (namesFile(input))
      input = fullPathOf(input);
  for (std::string &library : saved.sharedLibraries)
    library = fullPathOf(library);
  return toJson(saved);
}

RunSettings readInputs(const llvm::json::Value &json) {
  auto saved = fromStored<SavedInputs>(json);
  llvm::erase_if(saved.vectorLengths,
                 [](uint32_t bits) { return !llvm::is_contained(allVectorLengths, bits); });
  return {.execution = {saved.entry, saved.inputs, saved.seed, saved.sharedLibraries, saved.backend,
                        saved.grid, saved.block},
          .tolerance = saved.tolerance,
          .vectorLengths = saved.vectorLengths};
}

void keepInputs(Trace &trace, const RunSettings &settings) {
  std::erase_if(trace.kept, [](const auto &entry) { return entry.first.starts_with(dataPrefix); });
  RunSettings kept = settings;
  kept.execution.sharedLibraries.clear();
  for (std::string &input : kept.execution.inputs)
    if (auto file = namesFile(input) ? llvm::expectedToOptional(mapFile(input)) : std::nullopt) {
      input = dataPrefix.str() + digestOf((*file)->getBuffer());
      trace.kept[input] = (*file)->getBuffer();
    }
  trace.kept[inputsKey] = formatText("{0}", saveInputs(kept));
}

llvm::Error unpackData(const Trace &trace, RunSettings &settings) {
  for (std::string &input : settings.execution.inputs) {
    if (!input.starts_with(dataPrefix))
      continue;
    auto data = trace.kept.find(input);
    if (data == trace.kept.end() || input != dataPrefix.str() + digestOf(data->second))
      return makeError("the trace is damaged: the data of an argument is missing");
    input = cachedPathOf(input);
    if (std::error_code error =
            llvm::sys::fs::create_directories(llvm::sys::path::parent_path(input)))
      return llvm::createFileError(input, error);
    if (llvm::Error error = writeWhole(input, data->second))
      return error;
  }
  return llvm::Error::success();
}

bool hasSavedArguments(const Trace &trace, const RunSettings &settings) {
  auto found = trace.kept.find(inputsKey);
  auto fields = found == trace.kept.end() ? std::nullopt : parseStoredObject(found->second);
  if (!fields)
    return false;
  std::vector<std::string> inputs = readInputs(std::move(*fields)).execution.inputs;
  for (std::string &input : inputs)
    if (input.starts_with(dataPrefix))
      input = cachedPathOf(input);
  return inputs == settings.execution.inputs;
}

} // namespace tilescope
