#pragma once

#include "core/session/OpenOptions.h"
#include "core/session/TraceFeed.h"
#include "core/session/Workers.h"

namespace tilescope {

/// Starts reading what `options` names: IR, a saved trace, a log, a dump folder or a pipe. Steps
/// that a live run shares with the `earlier` one, if any, are taken over.
llvm::Expected<std::unique_ptr<TraceFeed>> openInput(Workers &workers, const OpenOptions &options,
                                                     const Trace *earlier);

} // namespace tilescope
