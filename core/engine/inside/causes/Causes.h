#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/CausesRequest.h"

namespace tilescope {

llvm::Expected<CausesRequest::Answer> findCauses(Replay &replay, const CausesRequest &request);

} // namespace tilescope
