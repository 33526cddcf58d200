#include "core/engine/Isolated.h"

#include "core/base/Wire.h"
#include "core/protocol/Packet.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstdio>
#include <sys/prctl.h>
#include <sys/time.h>

namespace tilescope {

static void flushOutput() {
  llvm::outs().flush();
  std::fflush(nullptr);
}

void IsolatedLink::send(llvm::StringRef message) const {
  sendPacket(socket, PacketKind::Answer, message);
}

void IsolatedLink::finish(llvm::Error error) const {
  flushOutput();
  sendPacket(socket, PacketKind::Done, encode(toOutcome(std::move(error))));
  _exit(0);
}

static void startTimer(double seconds) {
  auto micros = static_cast<int64_t>(seconds * 1e6);
  itimerval timer{{}, {micros / 1000000, micros % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

pid_t forkWithOneThread(mlir::MLIRContext &context) {
  // A copy would wait for ever on pool threads that only the original has.
  bool threaded = context.isMultithreadingEnabled();
  context.disableMultithreading();
  flushOutput();
  pid_t pid = fork();
  if (pid != 0)
    context.enableMultithreading(threaded);
  return pid;
}

IsolatedProcess::IsolatedProcess(mlir::MLIRContext &context,
                                 llvm::function_ref<llvm::Error(const IsolatedLink &)> work,
                                 double timeoutSeconds)
    : timeoutSeconds(timeoutSeconds) {
  Ends ends = openSockets();
  pid_t pid = ends.ours >= 0 ? forkWithOneThread(context) : -1;
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    startTimer(timeoutSeconds);
    IsolatedLink link(ends.theirs);
    link.finish(work(link));
  }
  if (pid < 0)
    result.outcome = Failed{"cannot start a process: " + llvm::sys::StrError()};
  copy = Process(pid);
  socket = std::move(ends.ours);
}

void IsolatedProcess::stop(Outcome outcome) {
  if (ended())
    return;
  copy.stop();
  result.outcome = std::move(outcome);
}

void IsolatedProcess::receive() {
  std::optional<Packet> packet = receivePacket(socket);
  if (packet && packet->kind != PacketKind::Done)
    return result.messages.push_back(std::move(packet->bytes));
  if (packet) {
    // The kernel takes milliseconds to dismantle the copy, which nobody need wait for.
    copy.abandon();
    result.outcome = decode<Outcome>(packet->bytes);
    return;
  }
  Crashed ending = howProcessEnded(copy.wait());
  if (ending.signal == SIGALRM && timeoutSeconds > 0)
    result.outcome = TimedOut{timeoutSeconds};
  else
    result.outcome = ending;
}

IsolatedResult runIsolated(mlir::MLIRContext &context,
                           llvm::function_ref<llvm::Error(const IsolatedLink &)> work,
                           double timeoutSeconds) {
  IsolatedProcess process(context, work, timeoutSeconds);
  while (!process.ended())
    process.receive();
  return std::move(process.result);
}

} // namespace tilescope
