#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/TrafficRequest.h"

namespace tilescope {

llvm::Expected<StepTraffic> measureTraffic(Replay &replay, const TrafficRequest &request);
llvm::Expected<FilmRequest::Answer> filmLoop(Replay &replay, const FilmRequest &request);

} // namespace tilescope
