// The program that a run's results are held to, where that is not its own step 0.
#pragma once

#include "core/model/Trace.h"
#include "core/session/OpenOptions.h"

namespace tilescope {

/// What an edit of a step of `trace` is held to. Absent where the input itself does not load.
std::optional<Source> originalOf(const Trace &trace);

/// Reads `path` as any input is read, with the dialects of `options` and, if it has chunks, their
/// chunk. It blocks until a worker has parsed it.
llvm::Expected<Source> readOriginal(const std::string &path, const OpenOptions &options);

} // namespace tilescope
