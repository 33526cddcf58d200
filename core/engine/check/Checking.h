#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

llvm::Error checkSteps(Replay &replay, const CheckRequest &request,
                       Progress<CheckRequest> progress);

} // namespace tilescope
