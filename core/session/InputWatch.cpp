#include "core/session/InputWatch.h"

#include "core/session/InputFiles.h"
#include "core/session/SourceFiles.h"
#include "core/text/TrustedParts.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope {
namespace fs = llvm::sys::fs;

InputWatch::Stamp InputWatch::stampOf(const std::string &path) {
  fs::file_status status;
  if (path == "-" || fs::status(path, status) || !fs::is_regular_file(status))
    return std::nullopt;
  return std::tuple(status.getLastModificationTime(), status.getSize(), status.getUniqueID());
}

InputWatch::InputWatch(const OpenOptions &options) : isTrusted(options.trustFile) {
  if (!options.text && stampOf(options.path))
    add(options.path, true);
  const Dialects &dialects = options.dialects;
  for (const std::string &plugin :
       llvm::concat<const std::string>(dialects.dialectPlugins, dialects.passPlugins))
    add(plugin, false);
  if (llvm::StringRef(options.optTool).contains('/'))
    add(options.optTool, false);
}

InputWatch::File &InputWatch::add(const std::string &path, bool speaksForInput) {
  Stamp stamp = stampOf(path);
  File &file = files.emplace_back(File{path, stamp, stamp, stamp, speaksForInput});
  if (isTrusted && speaksForInput)
    file.trusted = llvm::expectedToOptional(readTextFile(path));
  return file;
}

/// Only the pipeline names the scripts, and it is known a little after the run has started.
void InputWatch::findScripts(const Run &run) {
  if (!run.feed().ready() && !run.feed().done())
    return;
  for (const std::string &script : scriptsReadBy(run)) {
    if (std::ranges::find(files, script, &File::path) != files.end())
      continue;
    File &file = add(script, true);
    auto written = file.asRead ? std::get<0>(*file.asRead) : opened;
    if (knowsScripts || (opened < written && written <= std::chrono::system_clock::now()))
      file = {.path = script};
  }
  knowsScripts = true;
}

std::optional<std::string> InputWatch::takeChange(const Run &run) {
  // A log that is still being read takes in what is appended by itself.
  if (!run.trace().program.has(Capability::Passes) && !run.feed().done())
    return std::nullopt;
  findScripts(run);
  bool atRest = true;
  std::optional<std::string> changed;
  for (File &file : files) {
    Stamp now = stampOf(file.path);
    atRest &= std::exchange(file.lastSeen, now) == now;
    if (now && now != file.announced)
      changed = file.path;
  }
  if (!atRest || !changed)
    return std::nullopt;
  for (File &file : files)
    file.announced = file.lastSeen;
  return changed;
}

bool InputWatch::trustCarriesOver(const Run &run) {
  findScripts(run);
  auto own = llvm::make_filter_range(files, std::mem_fn(&File::speaksForInput));
  if (llvm::all_of(own, [](const File &file) { return stampOf(file.path) == file.asRead; }))
    return true;
  std::vector<std::string> before, after;
  for (const File &file : own) {
    std::optional<std::string> now = llvm::expectedToOptional(readTextFile(file.path));
    if (!file.trusted || !now)
      return false;
    before.push_back(*file.trusted);
    after.push_back(std::move(*now));
  }
  return trustedParts(before) == trustedParts(after);
}

} // namespace tilescope
