#pragma once

#include "core/engine/serve/Job.h"
#include "core/protocol/requests/LineageRequest.h"

namespace tilescope {

/// The input op behind each op of step `last`, in pre-order.
llvm::Expected<std::vector<OpOrigin>> originsAt(Job &job, uint32_t last);

} // namespace tilescope
