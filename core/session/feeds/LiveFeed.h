#pragma once

#include "core/session/TraceFeed.h"
#include "core/session/Workers.h"
#include "core/session/feeds/SourceFile.h"

namespace tilescope {

/// Has a worker trace `file`. Steps that it shares with the `earlier` run, if any, are not run
/// again.
std::unique_ptr<TraceFeed> makeLiveFeed(Workers &workers, SourceFile file,
                                        const OpenOptions &options, const Trace *earlier);

} // namespace tilescope
