// A step in the terms of the user's file: its names, and the lines that its ops come from.
#pragma once

#include "core/model/SourceLinks.h"
#include "core/session/Run.h"

#include <list>

namespace tilescope {

struct NamedStep {
  /// As `Run::irAt` gives it; null where the step has no IR, or none yet.
  std::shared_ptr<const Snapshot> plain;
  /// The same lines with the user's names. It is `plain` until they come, and where there are none.
  std::shared_ptr<const Snapshot> text;
  /// Those that `text` uses and does not define. Like `links`, null until `settled`.
  std::shared_ptr<const std::vector<Alias>> aliases;
  std::shared_ptr<const SourceLinks> links;
  /// Whether nothing more is to come.
  bool settled = false;
};

/// Asks a worker for each step's names, and keeps those that were last used.
class NameCache {
public:
  /// It never waits, so ask again after each poll. Steps that changed nothing share one answer.
  NamedStep at(Run &run, StepRef step);

private:
  struct Entry {
    uint64_t run;
    StepRef step;
    NamedStep named;
  };
  /// The most recently used first.
  std::list<Entry> entries;
};

/// The input as it was written; null for bytecode and for a log.
std::shared_ptr<const Snapshot> sourceText(const Run &run);

/// The name on `toLine` for the value that `fromLine` calls `name`, where one line is the other
/// with other names. It is `name` itself where that is not on `fromLine`.
std::string sameValueOn(llvm::StringRef fromLine, llvm::StringRef name, llvm::StringRef toLine);

/// The printed lines whose ops stem from a line of a file, ascending.
std::vector<uint32_t> opsFrom(const SourceLinks &links, uint32_t file, uint32_t line);
/// The one of those that stands for the line best, or 0.
uint32_t mainOpFrom(const SourceLinks &links, uint32_t file, uint32_t line);

} // namespace tilescope
