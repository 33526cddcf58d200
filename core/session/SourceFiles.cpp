#include "core/session/SourceFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace tilescope {
namespace fs = llvm::sys::fs;

std::string inputPathOf(const Run &run) {
  const OpenOptions &options = run.options();
  bool isOwnSource = run.trace().program.source.name == options.path;
  return !options.text && isOwnSource && fs::is_regular_file(options.path) ? options.path : "";
}

std::string findNamedFile(const Run &run, llvm::StringRef name) {
  if (fs::is_regular_file(name))
    return name.str();
  llvm::SmallString<256> beside(llvm::sys::path::parent_path(run.options().path));
  llvm::sys::path::append(beside, name);
  return llvm::sys::path::is_relative(name) && fs::is_regular_file(beside) ? beside.str().str()
                                                                           : "";
}

llvm::Expected<std::string> readTextFile(const std::string &path) {
  constexpr uint64_t largest = 64 << 20;
  fs::file_status status;
  if (std::error_code error = fs::status(path, status))
    return makeError("cannot read {0}: {1}", path, error.message());
  if (!fs::is_regular_file(status) || status.getSize() > largest)
    return makeError("{0} is not a file of up to {1} MiB", path, largest >> 20);
  auto buffer = llvm::MemoryBuffer::getFileSlice(path, status.getSize(), 0, /*IsVolatile=*/true);
  if (!buffer)
    return makeError("cannot read {0}: {1}", path, buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

bool holdsLinesOf(const Snapshot &file, const Snapshot &loaded) {
  for (uint32_t number = 1; number <= loaded.lineCount(); ++number) {
    llvm::StringRef own = file.line(number), line = loaded.line(number);
    own.consume_front("\xEF\xBB\xBF");
    if (!line.empty() && line != own)
      return false;
  }
  return true;
}

} // namespace tilescope
