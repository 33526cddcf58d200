// The conversation between the app and a worker, on a socket of its own so that whatever passes and
// compiled code print cannot disturb it.
//
// A request is an aggregate in core/model/requests with a `name` and an `Answer` type. The worker
// sends any number of answers, each complete in itself, so a crash keeps those already sent.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace tilescope {

/// The descriptor on which a worker finds its socket.
constexpr int workerChannel = 3;

/// The build derives it from the headers of core/model and core/protocol.
extern const char *const protocolVersion;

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
