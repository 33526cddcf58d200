#pragma once

#include "core/session/TraceFeed.h"
#include "core/session/Workers.h"
#include "core/session/feeds/SourceFile.h"

#include <variant>

namespace tilescope {

/// What a reader on its own thread may do besides reading.
struct Reading {
  /// Shows the steps so far.
  std::function<void(Trace)> publish;
  /// A descriptor that becomes readable when the reader should stop and return what it has.
  int cancel;
};

/// Steps that were made elsewhere, or IR for a worker to trace.
using ReadResult = llvm::Expected<std::variant<Trace, SourceFile>>;

/// Calls `read` on a thread of its own.
std::unique_ptr<TraceFeed> makeReaderFeed(Workers &workers, const OpenOptions &options,
                                          std::string activity,
                                          std::function<ReadResult(const Reading &)> read);

} // namespace tilescope
