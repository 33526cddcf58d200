// The features that look inside passes. Each request says what its answer means.
#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/InsideRequest.h"
#include "core/protocol/requests/LineageRequest.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope {

/// A pass that crashes or never ends still gives the children up to there.
llvm::Expected<InsideRequest::Answer> listChildren(Replay &replay, const InsideRequest &request);
llvm::Expected<WhyRequest::Answer> explainWhy(Replay &replay, const WhyRequest &request);
llvm::Expected<FaultRequest::Answer> findFault(Replay &replay, const FaultRequest &request);
llvm::Expected<BreakRequest::Answer> findBreak(Replay &replay, const BreakRequest &request);
llvm::Expected<LineageRequest::Answer> traceLineage(Replay &replay, const LineageRequest &request);
llvm::Expected<OriginsRequest::Answer> traceOrigins(Replay &replay, const OriginsRequest &request);
llvm::Expected<UnloweredRequest::Answer> findUnlowered(Replay &replay,
                                                       const UnloweredRequest &request);
llvm::Error findLowerings(Replay &replay, const LoweringsRequest &request,
                          Progress<LoweringsRequest> progress);

} // namespace tilescope
