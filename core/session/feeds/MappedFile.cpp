#include "core/session/feeds/MappedFile.h"

#include "core/base/Error.h"
#include "core/text/Limits.h"

#include "llvm/Support/FileSystem.h"

#include <csignal>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {

static void replaceLostPage(int signal, siginfo_t *fault, void *) {
  auto pageSize = static_cast<uintptr_t>(getpagesize());
  auto *page =
      reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(fault->si_addr) & ~(pageSize - 1));
  if (fault->si_code != BUS_ADRERR ||
      mmap(page, pageSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
          MAP_FAILED) {
    std::signal(signal, SIG_DFL);
    raise(signal);
  }
}

llvm::Expected<std::shared_ptr<const llvm::MemoryBuffer>> mapFile(const std::string &path) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action{};
    action.sa_sigaction = replaceLostPage;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, nullptr);
  });
  if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path))
    return makeError("cannot read {0}: it is a device or a socket", path);
  auto buffer =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return makeError("cannot read {0}: {1}", path, buffer.getError().message());
  if (llvm::Error error = checkInputSize(path, (*buffer)->getBufferSize()))
    return error;
  return std::move(*buffer);
}

} // namespace tilescope
