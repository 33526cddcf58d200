#include "core/base/Descriptor.h"

#include "core/base/TemporaryFile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace tilescope {

Ends openSockets() {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends openPipe() {
  int ends[2];
  return pipe2(ends, O_CLOEXEC) == 0 ? Ends{Descriptor(ends[0]), Descriptor(ends[1])} : Ends();
}

Descriptor openMemoryFile(llvm::StringRef bytes) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  return writeAt(file, bytes, 0) ? std::move(file) : Descriptor();
}

} // namespace tilescope
