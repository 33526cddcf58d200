#pragma once

#include "core/engine/Job.h"
#include "core/model/requests/LineageRequest.h"

namespace tilescope {

/// The input op behind each op of step `last`, in pre-order.
llvm::Expected<std::vector<OpOrigin>> originsAt(Job &job, uint32_t last);

} // namespace tilescope
