// The conversation between the app and a worker, on a socket of its own so that whatever passes and
// compiled code print cannot disturb it.
//
// A request is an aggregate in core/model/requests with a `name` and an `Answer` type. The worker
// sends any number of answers, each complete in itself, so a crash keeps those already sent.
#pragma once

#include "core/protocol/Packet.h"

namespace tilescope {

/// The descriptor on which a worker finds its socket.
constexpr int workerChannel = 3;
/// And the one on which it finds the app's `BlobStore`.
constexpr int workerBlobs = 4;

/// The build derives it from the headers of core/model and core/protocol.
extern const char *const protocolVersion;

} // namespace tilescope
