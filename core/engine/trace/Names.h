#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/NamesRequest.h"

namespace tilescope {

llvm::Expected<NamesRequest::Answer> nameStep(Replay &replay, const NamesRequest &request);

} // namespace tilescope
