#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/PatchRequest.h"

namespace tilescope {

llvm::Expected<PatchRequest::Answer> patchInput(Replay &replay, const PatchRequest &request);

} // namespace tilescope
