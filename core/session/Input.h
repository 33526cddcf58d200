#pragma once

#include "core/session/OpenOptions.h"
#include "core/session/TraceFeed.h"
#include "core/session/Workers.h"

namespace tilescope {

/// Starts reading what `options` names.
llvm::Expected<std::unique_ptr<TraceFeed>> openInput(Workers &workers, const OpenOptions &options);

} // namespace tilescope
