#pragma once

#include "core/model/Mark.h"
#include "core/protocol/requests/ConflictsRequest.h"
#include "core/session/Run.h"
#include "core/session/queries/Problem.h"

namespace tilescope {

/// The steps that are worth asking about. One that changed nothing has the conflicts of the one
/// before.
ConflictsRequest conflictsRequest(const Trace &trace);

/// Absent where there are only notes.
std::optional<Mark> conflictMark(llvm::ArrayRef<Conflict> found);

/// Whether a note is of bank conflicts, or of an op that may have some.
bool withholdsAllClear(const Conflict &note);
/// Counts the notes that cost time: `2 accesses with bank conflicts and 1 conversion that moves
/// data`. Empty where none does.
std::string costsText(llvm::ArrayRef<Conflict> found);

/// Asks a run for the layout conflicts of all its steps once it has ended, without waiting.
class ConflictFinder {
public:
  std::optional<Mark> markOf(Run &run, uint32_t step);
  /// A conflict that lasts is listed once: at the selected step if it is there, else where it
  /// began. What outlasts a repair is listed after it, so that the next repair builds on that one.
  std::vector<Problem> problems(Run &run, const StepRef &selected);

private:
  llvm::ArrayRef<ConflictsAtStep> answers(Run &run);
  const ConflictsAtStep *answerAt(Run &run, uint32_t index);
  void findRepairsOnInput(Run &run, const Conflict &conflict, Problem &problem);
  /// The first of `repairs` whose IR is known to be without `conflict`.
  std::optional<uint32_t> repairedBy(Run &run, const Conflict &conflict,
                                     llvm::ArrayRef<uint32_t> repairs);

  uint64_t runId = 0;
  ConflictsRequest request;
};

} // namespace tilescope
