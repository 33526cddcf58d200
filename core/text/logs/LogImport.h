#pragma once

#include "core/model/Trace.h"
#include "core/text/logs/DumpScanner.h"

namespace tilescope {

/// The steps that a log tells of. Their snapshots keep `log` alive, and are put together when they
/// are first looked at. `complete` is false while the compiler is still writing.
llvm::Expected<Trace> importLog(const std::shared_ptr<const DumpLog> &log, llvm::StringRef name,
                                bool complete = true);

} // namespace tilescope
