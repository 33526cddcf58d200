#pragma once

#include "core/model/Trace.h"
#include "core/text/logs/DumpScanner.h"

namespace tilescope {

/// Which step each part of a log belongs to.
struct LogParts {
  std::vector<uint32_t> stepOfDump;
  /// The preamble's, then that of each dump's chatter.
  std::vector<uint32_t> stepOfChatter;
};

/// The steps that a log tells of. Their snapshots keep `log` alive, and are put together when they
/// are first looked at. `complete` is false while the compiler is still writing.
llvm::Expected<Trace> importLog(const std::shared_ptr<const DumpLog> &log, llvm::StringRef name,
                                bool complete = true, LogParts *parts = nullptr);

} // namespace tilescope
