#pragma once

#include "core/session/feeds/ReaderFeed.h"

namespace tilescope {

/// Has the user's own tool, `options.optTool`, run the pipeline on `file`, and reads its dumps.
ReadResult stepWithTool(const SourceFile &file, const OpenOptions &options, const Reading &reading);

} // namespace tilescope
