#include "core/session/feeds/DumpFolder.h"

#include "core/base/Error.h"
#include "core/session/feeds/Decoder.h"
#include "core/session/feeds/MappedFile.h"
#include "core/text/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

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

} // namespace

llvm::Expected<std::shared_ptr<const DumpLog>> readDumpFolder(const std::string &folder) {
  constexpr size_t entryLimit = 2'000'000;
  std::vector<DumpFile> files;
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
  }
  if (problem)
    return makeError("cannot read {0}: {1}", folder, problem.message());
  if (files.empty())
    return makeError("{0} is a folder without IR dumps, which have names such as 0_1_cse.mlir or "
                     "module.2.flow.mlir",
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
