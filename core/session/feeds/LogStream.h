#pragma once

#include "core/base/TemporaryFile.h"
#include "core/model/Outcome.h"
#include "core/model/Trace.h"
#include "core/text/logs/DumpScanner.h"

namespace tilescope {

/// Reads a pipe, and where that turns out to carry a log, shows its steps as they come.
class LogStream {
public:
  using Publish = std::function<void(const std::shared_ptr<const DumpLog> &)>;

  /// `start` is taken as read already.
  explicit LogStream(std::string name, std::string start = {})
      : name(std::move(name)), pending(std::move(start)) {}

  /// Reads until the pipe ends, `cancel` becomes readable, or nothing has come for `timeoutSeconds`
  /// (0 is no limit).
  Outcome read(int pipe, int cancel, double timeoutSeconds, const Publish &publish);

  /// Null where no dump has come.
  std::shared_ptr<const DumpLog> log();
  /// All that has come, where that is no log.
  const std::string &bytes() const { return pending; }

private:
  llvm::Error take(llvm::StringRef bytes);
  void findHeaders();
  /// Moves the dumps before the last header out of memory.
  void closeDumps();
  /// Moves `bytes` to disk, from where they are read as they are needed.
  std::unique_ptr<llvm::MemoryBuffer> spill(llvm::StringRef bytes);

  std::string name;
  /// The dumps that a later header has closed, and the text after them.
  DumpLog closed;
  Descriptor spilled = openTemporaryFile();
  uint64_t spilledBytes = 0;
  std::string pending;
  size_t searched = 0, lastHeader = std::string::npos;
};

} // namespace tilescope
