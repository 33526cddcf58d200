#include "core/session/feeds/DumpFolder.h"

#include "core/base/Error.h"
#include "core/session/feeds/Decoder.h"
#include "core/session/feeds/MappedFile.h"
#include "core/text/Limits.h"
#include "core/text/targets/TextTarget.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

namespace tilescope {
namespace {

struct DumpFile {
  /// One for each level of nesting, outermost first.
  std::vector<uint64_t> counters;
  std::string path, pass;
  auto operator<=>(const DumpFile &) const = default;
};

/// `0_1_canonicalize.mlir` or `module.3.flow.mlir`.
std::optional<DumpFile> parseName(const std::string &path) {
  llvm::StringRef name = withoutArchiveSuffix(llvm::sys::path::filename(path));
  if (!name.consume_back(".mlir"))
    return std::nullopt;
  DumpFile file{{}, path};
  for (uint64_t counter = 0;
       name.contains('_') && llvm::to_integer(name.split('_').first, counter, 10);
       name = name.split('_').second)
    file.counters.push_back(counter);
  if (file.counters.empty()) {
    auto [front, phase] = name.rsplit('.');
    if (!llvm::to_integer(front.rsplit('.').second, file.counters.emplace_back(), 10))
      return std::nullopt;
    name = phase;
  }
  file.pass = name.empty() ? "unknown pass" : name;
  return file;
}

llvm::StringRef endingOf(llvm::StringRef path) {
  return withoutArchiveSuffix(path).rsplit('.').second;
}

/// The stages of two kernels are no steps of one pipeline.
llvm::Error checkOneKernel(const std::string &folder, llvm::ArrayRef<DumpFile> stages) {
  std::set<llvm::StringRef> kernels;
  for (const DumpFile &file : stages)
    kernels.insert(withoutArchiveSuffix(file.path).rsplit('.').first);
  if (kernels.size() <= 1)
    return llvm::Error::success();
  return makeError("{0} holds the stages of {1} kernels, such as {2} and {3}. Open a folder that "
                   "holds one, or a single file",
                   folder, kernels.size(), *kernels.begin(), *kernels.rbegin());
}

} // namespace

std::optional<size_t> stageOf(llvm::StringRef path) {
  for (const TextTarget &target : Registered<TextTarget>::all())
    if (auto stage = llvm::find(target.stages, endingOf(path)); stage != target.stages.end())
      return stage - target.stages.begin();
  return std::nullopt;
}

llvm::Expected<std::shared_ptr<const DumpLog>> readDumpFolder(const std::string &folder) {
  constexpr size_t entryLimit = 2'000'000;
  std::vector<DumpFile> files, stages;
  std::error_code problem;
  size_t entries = 0;
  for (llvm::sys::fs::recursive_directory_iterator
           entry(folder, problem, /*follow_symlinks=*/false),
       end;
       entry != end && !problem; entry.increment(problem)) {
    if (++entries > entryLimit)
      return makeError("{0} has more files than the limit of {1}", folder, entryLimit);
    if (std::optional<DumpFile> file = parseName(entry->path());
        file && llvm::sys::fs::is_regular_file(file->path))
      files.push_back(std::move(*file));
    else if (std::optional<size_t> stage = stageOf(entry->path());
             stage && llvm::sys::fs::is_regular_file(entry->path()))
      stages.push_back({{*stage}, entry->path(), endingOf(entry->path()).str()});
  }
  if (problem)
    return makeError("cannot read {0}: {1}", folder, problem.message());
  if (files.empty()) {
    if (llvm::Error error = checkOneKernel(folder, stages))
      return error;
    files = std::move(stages);
  }
  if (files.empty())
    return makeError("{0} is a folder without IR dumps, which have names such as 0_1_cse.mlir, "
                     "module.2.flow.mlir or matmul.ttgir",
                     folder);

  llvm::sort(files);
  auto log = std::make_shared<DumpLog>();
  uint64_t total = 0;
  for (const DumpFile &file : files) {
    auto buffer = mapFile(file.path);
    if (buffer)
      buffer = decodeBuffer(file.path, *buffer);
    if (!buffer)
      return buffer.takeError();
    if (llvm::Error error = checkInputSize(folder, total += (*buffer)->getBufferSize()))
      return error;
    log->append(std::move(*buffer), file.pass);
  }
  return log;
}

} // namespace tilescope
