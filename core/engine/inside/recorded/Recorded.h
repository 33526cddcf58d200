// What stands in for a replay where the passes ran in another program.
#pragma once

#include "core/engine/Replay.h"
#include "core/engine/inside/History.h"
#include "core/protocol/requests/EventsRequest.h"

namespace tilescope {

/// Whether the features that look inside passes must turn to these.
inline bool isRecorded(const Replay &replay) {
  return !replay.program().has(Capability::Passes) && replay.program().has(Capability::Rewrites);
}

llvm::Expected<InsideRequest::Answer> recordedChildren(Replay &replay, uint32_t step);
llvm::Expected<std::string> recordedTextAt(Replay &replay, const StepRef &moment,
                                           bool generic = false);
/// It has all tries up to the step of `request`, but ops only where that request needs them.
llvm::Expected<History> recordedHistory(Replay &replay, const WhyRequest &request);
llvm::Expected<FaultRequest::Answer> recordedFault(Replay &replay, uint32_t step);

llvm::Expected<std::string> gatherEvents(Replay &replay, const EventsRequest &request);

} // namespace tilescope
