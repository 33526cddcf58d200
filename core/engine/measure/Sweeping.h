#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/SweepRequest.h"

namespace tilescope {

llvm::Error timeCandidates(Engine &engine, const SweepRequest &request,
                           Progress<SweepRequest> progress);

} // namespace tilescope
