#pragma once

#include "core/model/requests/TraceRequest.h"
#include "core/session/TraceFeed.h"
#include "core/session/Workers.h"

namespace tilescope {

/// Has a worker trace `program`.
std::unique_ptr<TraceFeed> makeLiveFeed(Workers &workers, Program program,
                                        const TraceRequest &request, double timeoutSeconds);

} // namespace tilescope
