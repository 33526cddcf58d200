// Reads what an MLIR with assertions prints under
// `--debug-only=greedy-rewriter,dialect-conversion`.
#pragma once

#include "core/text/logs/DumpScanner.h"

#include <string>

namespace tilescope {

/// Whether a line of `text` is one of those drivers' taking up an op.
bool holdsDebugOutput(llvm::StringRef text);

struct ConvertedLog {
  /// The dumps and messages of the log, with events in place of the drivers' output. Where there is
  /// no dump, a header without IR ends it.
  std::string stream;
  bool hasDumps = false;
  /// Whether its blocks do not nest, as when several threads wrote it.
  bool garbled = false;
};

ConvertedLog eventsOfDebugLog(const DumpLog &log);

} // namespace tilescope
