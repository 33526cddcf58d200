#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/SweepRequest.h"

namespace tilescope {

llvm::Error timeCandidates(Replay &replay, const SweepRequest &request,
                           Progress<SweepRequest> progress);

} // namespace tilescope
