#include "core/base/TemporaryFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

namespace tilescope {

Descriptor openTemporaryFile() {
  int number = -1;
  llvm::SmallString<128> path;
  if (llvm::sys::fs::createTemporaryFile("tilescope", "", number, path))
    return {};
  unlink(path.c_str());
  return Descriptor(number);
}

bool writeAt(int file, llvm::StringRef bytes, uint64_t offset) {
  // One call writes 2 GiB at most.
  while (!bytes.empty()) {
    ssize_t count = pwrite(file, bytes.data(), bytes.size(), off_t(offset));
    if (count <= 0)
      return false;
    bytes = bytes.drop_front(count);
    offset += count;
  }
  return true;
}

} // namespace tilescope
