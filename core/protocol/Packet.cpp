#include "core/protocol/Packet.h"

#include "llvm/Support/Errno.h"

#include <sys/socket.h>

namespace tilescope {
namespace {

struct Header {
  uint32_t magic;
  PacketKind kind;
  uint64_t size;
};
constexpr uint32_t frameMagic = 0x454c4954;

template <class Byte, class Transfer>
bool transferAll(Transfer transfer, int socket, Byte *data, size_t size, int flags) {
  while (size > 0) {
    ssize_t count = llvm::sys::RetryAfterSignal(-1, transfer, socket, data, size, flags);
    if (count <= 0)
      return false;
    data += count;
    size -= count;
  }
  return true;
}

} // namespace

bool sendPacket(int socket, PacketKind kind, llvm::StringRef bytes) {
  Header header{frameMagic, kind, bytes.size()};
  const char *start = reinterpret_cast<const char *>(&header);
  return transferAll(::send, socket, start, sizeof header, MSG_NOSIGNAL) &&
         transferAll(::send, socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::optional<Packet> receivePacket(int socket) {
  Header header{};
  if (!transferAll(::recv, socket, reinterpret_cast<char *>(&header), sizeof header, MSG_WAITALL) ||
      header.magic != frameMagic)
    return std::nullopt;
  Packet packet{header.kind, std::string(header.size, '\0')};
  if (!transferAll(::recv, socket, packet.bytes.data(), header.size, MSG_WAITALL))
    return std::nullopt;
  return packet;
}

} // namespace tilescope
