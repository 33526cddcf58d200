#include "core/session/WorkerProcess.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/base/Wire.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <array>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilescope {

constexpr size_t outputLimitMiB = 64;
/// How long the forks of a worker that has run out of time may take to send earlier steps.
constexpr double graceSeconds = 20;

llvm::Expected<std::unique_ptr<WorkerProcess>> WorkerProcess::spawn() {
  std::unique_ptr<WorkerProcess> worker(new WorkerProcess);
  std::array<int, 2> sockets{-1, -1}, out{-1, -1}, err{-1, -1};
  bool opened = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 &&
                pipe2(out.data(), O_CLOEXEC) == 0 && pipe2(err.data(), O_CLOEXEC) == 0;
  int error = errno;
  worker->channel = sockets[0];
  worker->output = out[0];
  worker->errors = err[0];
  llvm::scope_exit closeChildEnds([&] {
    for (int end : {sockets[1], out[1], err[1]})
      close(end);
  });

  std::string path = programPath("tilescope-worker");
  if (opened) {
    fcntl(out[0], F_SETFL, O_NONBLOCK);
    fcntl(err[0], F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err[1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], workerChannel);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::array<char *, 2> arguments{path.data(), nullptr};
    error =
        posix_spawn(&worker->pid, path.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }
  if (!opened || error)
    return makeError("cannot start {0}: {1}", path, llvm::sys::StrError(error));
  return worker;
}

WorkerProcess::~WorkerProcess() {
  if (alive())
    reap();
  for (int end : {channel, output, errors})
    close(end);
}

Crashed WorkerProcess::reap() {
  kill(-pid, SIGKILL);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(pid, 0), &status, 0);
  return howProcessEnded(status);
}

size_t WorkerProcess::drainOutput(const Listener &listener) {
  // One read empties a pipe of the default size, and cannot be kept busy by endless printing.
  std::array<char, 1 << 16> buffer;
  size_t total = 0;
  for (auto [pipe, sink] :
       {std::pair(output, listener.standardOutput), std::pair(errors, listener.standardError)}) {
    ssize_t count = read(pipe, buffer.data(), buffer.size());
    if (count > 0) {
      sink({buffer.data(), static_cast<size_t>(count)});
      total += count;
    }
  }
  return total;
}

Outcome WorkerProcess::listen(const Listener &listener, double timeoutSeconds, int cancel) {
  using Clock = std::chrono::steady_clock;
  auto stop = [&](Outcome outcome) {
    reap();
    return outcome;
  };
  Clock::time_point activityStart = Clock::now();
  std::optional<TimedOut> timedOut;
  size_t printed = 0;
  while (true) {
    int waitMs = -1;
    if (timeoutSeconds > 0) {
      double left = (timedOut ? graceSeconds : timeoutSeconds) -
                    std::chrono::duration<double>(Clock::now() - activityStart).count();
      if (left <= 0 && timedOut)
        return stop(*timedOut);
      if (left <= 0) {
        kill(pid, SIGKILL);
        timedOut = TimedOut{timeoutSeconds};
        activityStart = Clock::now();
        continue;
      }
      waitMs = static_cast<int>(std::min(left, 3600.0) * 1000) + 1;
    }
    std::array<pollfd, 4> watched{
        {{cancel, POLLIN}, {channel, POLLIN}, {output, POLLIN}, {errors, POLLIN}}};
    poll(watched.data(), watched.size(), waitMs);
    if (watched[0].revents)
      return stop(Cancelled{});

    // What was printed before a packet was sent reaches the listener before that packet.
    printed += drainOutput(listener);
    if (printed > outputLimitMiB << 20)
      return stop(
          Failed{formatText("stopped after printing more than {0} MiB", outputLimitMiB), true});
    if (!watched[1].revents)
      continue;

    std::optional<Packet> packet = receivePacket(channel);
    if (timedOut && (!packet || packet->kind == PacketKind::Done))
      return stop(*timedOut);
    if (!packet)
      return reap();
    if (packet->kind == PacketKind::Done) {
      llvm::Expected<Outcome> outcome = tryDecode<Outcome>(packet->bytes);
      return outcome ? *outcome : stop(toOutcome(outcome.takeError()));
    }
    if (packet->kind == PacketKind::Activity)
      activityStart = Clock::now();
    listener.packet(std::move(*packet));
  }
}

} // namespace tilescope
