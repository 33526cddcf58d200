// What crosses a socket: between the app and a worker, or from a fork of the worker to it.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace tilescope {

enum class PacketKind : uint32_t {
  Program,  ///< To the worker: the `Program` that the next request is about.
  Request,  ///< To the worker: the request's name and its encoding, as a pair.
  StepText, ///< From the worker, a step's index; to it, that step's text.
  Activity, ///< From the worker: what it starts on now.
  Answer,   ///< From the worker: one encoded answer.
  Done,     ///< From the worker: the `Outcome`.
  /// To a new worker, empty; from it, its `protocolVersion`, and then `Done`. All versions must
  /// agree on this exchange, on this number and on a packet's header.
  Hello = 100,
};

struct Packet {
  PacketKind kind;
  std::string bytes;
};

/// False once the other end is gone.
bool sendPacket(int socket, PacketKind kind, llvm::StringRef bytes);
/// Blocks for a whole packet. Empty once the other end is gone.
std::optional<Packet> receivePacket(int socket);

} // namespace tilescope
