#include "core/engine/serve/Job.h"

#include "core/engine/inside/Moment.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdio>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {

void sendToApp(PacketKind kind, llvm::StringRef bytes) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  llvm::outs().flush();
  std::fflush(stdout);
  // Forked copies share the socket. The kernel frees this lock when its holder dies.
  static int turn = memfd_create("turn", MFD_CLOEXEC);
  llvm::sys::RetryAfterSignal(-1, lockf, turn, F_LOCK, 0);
  sendPacket(workerChannel, kind, bytes);
  lockf(turn, F_ULOCK, 0);
}

llvm::Expected<Replay &> Job::replay() {
  if (!loaded && !(engine.replay && engine.replay->adopt(program))) {
    engine.replay.reset();
    if (llvm::Error error = Replay::load(engine.registry, program).moveInto(engine.replay))
      return error;
  }
  loaded = true;
  return *engine.replay;
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> Job::moduleAt(const StepRef &step) {
  llvm::Expected<Replay &> steps = replay();
  if (!steps)
    return steps.takeError();
  if (!step.children.empty())
    return moduleAtMoment(*steps, step);
  return steps->copyAt(step.index);
}

} // namespace tilescope
