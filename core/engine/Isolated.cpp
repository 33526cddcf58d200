#include "core/engine/Isolated.h"

#include "core/model/Channel.h"
#include "core/model/Error.h"
#include "core/model/Wire.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilescope {

static void flushOutput() {
  llvm::outs().flush();
  std::fflush(nullptr);
}

void IsolatedLink::send(llvm::StringRef message) const {
  sendFrame(socket, FrameKind::Answer, message);
}

void IsolatedLink::finish(llvm::Error error) const {
  flushOutput();
  sendFrame(socket, FrameKind::Done, encode(toOutcome(std::move(error))));
  _exit(0);
}

static void startTimer(double seconds) {
  auto micros = static_cast<int64_t>(seconds * 1e6);
  itimerval timer{{}, {micros / 1000000, micros % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

IsolatedResult runIsolated(mlir::MLIRContext &context,
                           llvm::function_ref<llvm::Error(const IsolatedLink &)> work,
                           double timeoutSeconds) {
  // A copy would wait for ever on pool threads that only the original has.
  bool threaded = context.isMultithreadingEnabled();
  context.disableMultithreading();
  llvm::scope_exit restore([&] { context.enableMultithreading(threaded); });

  flushOutput();
  std::array<int, 2> sockets{-1, -1};
  pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 ? fork() : -1;
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    startTimer(timeoutSeconds);
    IsolatedLink link(sockets[1]);
    link.finish(work(link));
  }
  std::string forkProblem = llvm::sys::StrError();
  close(sockets[1]);
  llvm::scope_exit closeSocket([&] { close(sockets[0]); });
  if (pid < 0)
    return {Failed{"cannot start a process: " + forkProblem}};

  IsolatedResult result;
  std::optional<Frame> frame;
  while ((frame = receiveFrame(sockets[0])) && frame->kind != FrameKind::Done)
    result.messages.push_back(std::move(frame->bytes));
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, pid, &status, 0);
  if (frame)
    result.outcome = decode<Outcome>(frame->bytes);
  else if (!WIFSIGNALED(status))
    result.outcome = Crashed{0, WEXITSTATUS(status)};
  else if (WTERMSIG(status) == SIGALRM && timeoutSeconds > 0)
    result.outcome = TimedOut{timeoutSeconds};
  else
    result.outcome = Crashed{WTERMSIG(status)};
  return result;
}

} // namespace tilescope
