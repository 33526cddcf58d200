#pragma once

#include "core/session/feeds/LogStream.h"

namespace tilescope {

/// Runs `command` with `input` as its standard input, and all that it prints going to `stream`. The
/// last three arguments are as for `LogStream::read`. No child of it outlives the call or the app.
Outcome runToolProcess(std::vector<std::string> command, llvm::StringRef input, LogStream &stream,
                       int cancel, double timeoutSeconds, const LogStream::Publish &publish);

} // namespace tilescope
