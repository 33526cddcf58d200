// Serves the app's requests, one at a time, until the app goes away.
#include "core/base/BlobStore.h"
#include "core/engine/OptStandIn.h"
#include "core/engine/serve/Server.h"
#include "core/protocol/Channel.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>

using namespace tilescope;

/// Ends this process and its children once the app is gone, even in the middle of a pass that
/// hangs.
static void dieWithTheApp() {
  pollfd channel{workerChannel, POLLRDHUP};
  llvm::sys::RetryAfterSignal(-1, poll, &channel, 1, -1);
  kill(0, SIGKILL);
}

int main(int count, char **arguments) {
  actAsStandInIfAsked(count, arguments);
  struct stat channel{};
  if (fstat(workerChannel, &channel) != 0 || !S_ISSOCK(channel.st_mode)) {
    std::fputs("tilescope-worker is started by tilescope, not by hand\n", stderr);
    return 2;
  }
  fcntl(workerChannel, F_SETFD, FD_CLOEXEC);
  fcntl(workerBlobs, F_SETFD, FD_CLOEXEC);
  BlobStore::shared(workerBlobs);
  // Crashes are ordinary outcomes here, so they leave no core files.
  rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  // IR is built and dropped in bulk, so the heap grows in large steps and keeps what it has.
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  std::thread(dieWithTheApp).detach();
  serveRequests(workerChannel);
}
