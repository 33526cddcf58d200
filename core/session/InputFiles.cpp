#include "core/session/InputFiles.h"

#include "core/session/feeds/DumpFolder.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {
namespace fs = llvm::sys::fs;

/// Only a pass knows which of its options are paths, and options can hold further pipelines. So
/// this adds each piece that could be one: between quotes, braces or commas, or a plain word.
static void addPossiblePaths(llvm::StringRef pipeline, InputFiles &files) {
  for (const char *separators : {"\"'", "{},", "{},=", "{}(),=\"' \t\n"}) {
    llvm::SmallVector<llvm::StringRef> pieces;
    llvm::SplitString(pipeline, pieces, separators);
    for (llvm::StringRef piece : pieces)
      files.push_back(piece.trim().str());
  }
}

InputFiles filesReadBy(const Run &run) {
  const OpenOptions &options = run.options();
  InputFiles files{options.path, options.optTool, options.against ? options.against->name : ""};
  std::ranges::replace(files, "-", "/dev/stdin");
  llvm::append_range(files, options.dialects.dialectPlugins);
  llvm::append_range(files, options.dialects.passPlugins);
  // Where another tool ran the passes, only the pipeline's text has their options.
  for (const std::string &pipeline : {options.pipeline.value_or(""), run.trace().choice.text})
    addPossiblePaths(llvm::StringRef(pipeline).drop_until([](char c) { return c == '='; }), files);
  for (const PassSpec &pass : run.trace().program.passes)
    addPossiblePaths(pass.options, files);
  return files;
}

InputFiles filesReadBy(const Run &run, const ExecutionSettings &settings) {
  InputFiles files = filesReadBy(run);
  llvm::append_range(files, settings.inputs);
  llvm::append_range(files, settings.sharedLibraries);
  return files;
}

static void addScripts(llvm::StringRef path, InputFiles &scripts) {
  if (!fs::is_directory(path))
    return scripts.push_back(path.str());
  size_t first = scripts.size();
  std::error_code unreadable;
  for (fs::directory_iterator entry(path, unreadable), end; entry != end;
       entry.increment(unreadable))
    if (llvm::sys::path::extension(entry->path()) == ".mlir")
      scripts.push_back(entry->path());
  std::sort(scripts.begin() + first, scripts.end());
}

InputFiles scriptsReadBy(const Run &run) {
  // Where another tool ran the passes, only the pipeline's text has their options.
  std::vector<PassSpec> passes = run.trace().program.passes;
  if (!run.options().optTool.empty())
    passes = llvm::expectedToOptional(splitPipeline(run.trace().choice.text)).value_or(passes);
  InputFiles scripts;
  for (const PassSpec &pass : passes)
    if (pass.loadsScripts())
      for (llvm::StringRef item : llvm::split(llvm::StringRef(pass.options).split('=').second, ','))
        if (llvm::StringRef path = item.trim("\"'{} "); !path.empty())
          addScripts(path, scripts);
  return scripts;
}

/// The file's name as `input` has it, where it is that input or one of the IR files below it.
static std::optional<std::string> findIn(const std::string &input, llvm::StringRef file) {
  if (!fs::is_directory(input))
    return fs::equivalent(input, file) ? std::optional(input) : std::nullopt;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(input, unreadable, /*follow_symlinks=*/false), end;
       entry != end; entry.increment(unreadable))
    if ((llvm::sys::path::filename(entry->path()).contains(".mlir") || stageOf(entry->path())) &&
        fs::equivalent(entry->path(), file))
      return entry->path();
  return std::nullopt;
}

llvm::Error checkNotAnInput(llvm::StringRef path, const InputFiles &inputs) {
  if (!fs::is_regular_file(path))
    return llvm::Error::success();
  for (const std::string &input : inputs)
    if (std::optional<std::string> name = findIn(input, path))
      return makeError("writing {0} would replace the input{1}", path,
                       *name == path ? "" : " " + *name);
  return llvm::Error::success();
}

} // namespace tilescope
