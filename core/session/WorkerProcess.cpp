#include "core/session/WorkerProcess.h"

#include "core/base/BlobStore.h"
#include "core/base/Error.h"
#include "core/base/Wire.h"
#include "core/session/Engines.h"

#include <array>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>

namespace tilescope {

constexpr size_t outputLimitMiB = 64;
/// How long the forks of a worker that has run out of time may take to send earlier steps.
constexpr double graceSeconds = 20;

llvm::Expected<std::unique_ptr<WorkerProcess>> WorkerProcess::spawn(uint32_t mlir) {
  Ends channel = openSockets(), output = openPipe(), errors = openPipe();
  Descriptor input = openMemoryFile("");
  Launch launch{{enginePath(mlir)},
                {{STDIN_FILENO, input},
                 {STDOUT_FILENO, output.theirs},
                 {STDERR_FILENO, errors.theirs},
                 {workerChannel, channel.theirs}},
                /*ownGroup=*/true};
  // Without a temporary file, nothing can be stored in this one either.
  Descriptor nowhere(open("/dev/null", O_RDONLY | O_CLOEXEC));
  int blobs = BlobStore::shared().descriptor();
  launch.descriptors[workerBlobs] = blobs < 0 ? int(nowhere) : blobs;
  std::unique_ptr<WorkerProcess> worker(new WorkerProcess);
  if (llvm::Error error = Process::start(launch).moveInto(worker->process))
    return error;
  fcntl(output.ours, F_SETFL, O_NONBLOCK);
  fcntl(errors.ours, F_SETFL, O_NONBLOCK);
  worker->mlir = mlir;
  worker->channel = std::move(channel.ours);
  worker->output = std::move(output.ours);
  worker->errors = std::move(errors.ours);
  return worker;
}

size_t WorkerProcess::drainOutput(const Listener &listener) {
  // One read empties a pipe of the default size, and cannot be kept busy by endless printing.
  std::array<char, 1 << 16> buffer;
  size_t total = 0;
  for (auto [pipe, sink] : {std::pair(int(output), listener.standardOutput),
                            std::pair(int(errors), listener.standardError)}) {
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
    process.stop();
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
        kill(process.id(), SIGKILL);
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
      return howProcessEnded(process.stop());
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
