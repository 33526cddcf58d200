#include "core/session/feeds/LogStream.h"

#include "core/analysis/Limits.h"
#include "core/model/TraceFile.h"

#include <chrono>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace tilescope {

std::shared_ptr<const DumpLog> LogStream::log() {
  if (closed.buffers.empty() && (isBytecode(pending) || isTraceFile(pending)))
    return nullptr;
  llvm::StringRef lines = llvm::StringRef(pending).take_front(pending.rfind('\n') + 1);
  for (size_t at; (at = findDumpHeader(lines, searched)) != llvm::StringRef::npos;
       searched = lines.find('\n', at))
    lastHeader = at;
  searched = lines.size();
  if (lastHeader == std::string::npos)
    return nullptr;
  if (lastHeader > 0) {
    closed.append(llvm::MemoryBuffer::getMemBufferCopy(lines.take_front(lastHeader)));
    pending.erase(0, lastHeader);
    searched -= std::exchange(lastHeader, 0);
  }
  auto whole = std::make_shared<DumpLog>(closed);
  whole->append(llvm::MemoryBuffer::getMemBufferCopy(pending));
  return whole;
}

Outcome LogStream::read(int pipe, int cancel, double timeoutSeconds, const Publish &publish) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  constexpr size_t blockSize = 1 << 20;
  fcntl(pipe, F_SETPIPE_SZ, blockSize);
  std::vector<char> block(blockSize);
  Clock::time_point lastRead = Clock::now(), nextPublish = lastRead + 100ms;
  bool unpublished = !pending.empty();
  for (uint64_t total = 0;;) {
    std::array<pollfd, 2> watched{{{cancel, POLLIN}, {pipe, POLLIN}}};
    poll(watched.data(), watched.size(), unpublished || timeoutSeconds > 0 ? 100 : -1);
    if (watched[0].revents)
      return Cancelled{};
    if (watched[1].revents) {
      ssize_t count = ::read(pipe, block.data(), block.size());
      if (count <= 0)
        return Finished{};
      if (llvm::Error error = checkInputSize(name, total += count))
        return toOutcome(std::move(error));
      pending.append(block.data(), count);
      lastRead = Clock::now();
      unpublished = true;
    } else if (timeoutSeconds > 0 &&
               std::chrono::duration<double>(Clock::now() - lastRead).count() > timeoutSeconds) {
      return TimedOut{timeoutSeconds};
    }

    // Showing the steps starts over each time, so it gets a tenth of the time at most.
    if (Clock::time_point start = Clock::now(); unpublished && start >= nextPublish) {
      if (std::shared_ptr<const DumpLog> soFar = log())
        publish(soFar);
      unpublished = false;
      nextPublish = Clock::now() + std::max<Clock::duration>(100ms, 10 * (Clock::now() - start));
    }
  }
}

} // namespace tilescope
