#include "core/session/feeds/LogStream.h"

#include "core/protocol/TraceFile.h"
#include "core/session/feeds/Decoder.h"
#include "core/text/Limits.h"

#include <chrono>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace tilescope {

void LogStream::findHeaders() {
  if (closed.buffers.empty() && (isBytecode(pending) || isTraceFile(pending)))
    return;
  size_t lastEnd = llvm::StringRef(pending).substr(searched).find_last_of("\r\n");
  llvm::StringRef lines(pending.data(), searched + (lastEnd + 1));
  for (llvm::StringRef header = findDumpHeader(lines, lines.begin() + searched); !header.empty();
       header = findDumpHeader(lines, header.end()))
    lastHeader = header.begin() - lines.begin();
  searched = lines.size();
}

llvm::Error LogStream::take(llvm::StringRef bytes) {
  // What is neither a log nor a trace can only be IR, whose limit is lower.
  if (size_t size = pending.size() + bytes.size(); size > sourceByteLimit) {
    findHeaders();
    if (lastHeader == std::string::npos && !isTraceFile(pending))
      return checkSourceSize(name, size);
  }
  pending += bytes;
  // A fast pipe brings a whole log between two looks at it.
  if (constexpr size_t muchText = 8 << 20; pending.size() > muchText)
    closeDumps();
  return llvm::Error::success();
}

std::unique_ptr<llvm::MemoryBuffer> LogStream::spill(llvm::StringRef bytes) {
  if (writeAt(spilled, bytes, spilledBytes))
    if (auto mapped =
            llvm::MemoryBuffer::getOpenFileSlice(spilled, name, bytes.size(), spilledBytes)) {
      spilledBytes += bytes.size();
      return std::move(*mapped);
    }
  return llvm::MemoryBuffer::getMemBufferCopy(bytes);
}

void LogStream::closeDumps() {
  findHeaders();
  if (lastHeader == std::string::npos || lastHeader == 0)
    return;
  closed.append(spill({pending.data(), lastHeader}));
  pending.erase(0, lastHeader);
  searched -= std::exchange(lastHeader, 0);
}

std::shared_ptr<const DumpLog> LogStream::log() {
  closeDumps();
  if (lastHeader == std::string::npos)
    return nullptr;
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
  std::unique_ptr<ByteSink> decoder =
      makeDecoder(name, [this](llvm::StringRef bytes) { return take(bytes); });
  while (true) {
    std::array<pollfd, 2> watched{{{cancel, POLLIN}, {pipe, POLLIN}}};
    poll(watched.data(), watched.size(), unpublished || timeoutSeconds > 0 ? 100 : -1);
    if (watched[0].revents)
      return Cancelled{};
    if (watched[1].revents) {
      ssize_t count = ::read(pipe, block.data(), block.size());
      if (count <= 0)
        return toOutcome(decoder->finish());
      if (llvm::Error error = decoder->write({block.data(), static_cast<size_t>(count)}))
        return toOutcome(std::move(error));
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
