#pragma once

#include "core/session/Session.h"
#include "core/text/lesson/Lap.h"
#include "core/text/lesson/Lesson.h"

namespace tilescope {

/// Times a page's sample under each of its pipelines, one at a time, with workers of its own.
class Race {
public:
  /// `wake` is as a `Session` takes it.
  Race(const LessonPage &page, const OpenOptions &defaults, std::function<void()> wake = {});

  /// Goes on without waiting. Returns whether all have run.
  bool advance();
  void finish();
  /// One for each contender, the baseline first.
  llvm::ArrayRef<Lap> laps() const { return results; }
  /// How many have run.
  size_t finished() const { return current; }

private:
  /// Returns whether the current lap is over.
  bool runLap(Lap &lap);

  std::vector<Contender> contenders;
  OpenOptions options;
  Session session;
  std::vector<Lap> results;
  size_t current = 0;
};

} // namespace tilescope
