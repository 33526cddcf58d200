#pragma once

#include "core/session/Run.h"
#include "core/session/Selection.h"
#include "core/session/queries/Names.h"
#include "core/text/Diff.h"

namespace tilescope {

/// Keeps a selection on its op when the step or the run changes. The diff gives a place at once,
/// and lineage corrects it when its answer comes.
class Follower {
public:
  using Text = std::shared_ptr<const Snapshot>;
  /// The line that stands for `line` of `side` on the diff's other side; 0 until that is known.
  using Counterpart =
      std::function<uint32_t(const Text &before, const Text &after, DiffSide side, uint32_t line)>;
  explicit Follower(Counterpart counterpart) : counterpart(std::move(counterpart)) {}

  /// Call it after each poll and each change of the selection. `choices` counts the user's choices
  /// of a line, as one may be of the same line number in another step.
  void update(Run &run, Selection &selection, uint64_t choices);
  /// Goes to `step`, and selects what became there of the op on a line of the user's file.
  void selectSourceLine(Run &run, Selection &selection, uint32_t line, const StepRef &step);

private:
  /// A selection, with the text that its line is in.
  struct Place {
    uint64_t run = 0;
    Selection selection;
    Text text;
  };

  void keepWithinRun(Selection &selection, const Run &run, bool newRun);
  void keepWithinSteps(Selection &selection, Run &run);
  void findSourceLine(Run &run, Selection &selection);
  void follow(Run &run, Place &here, Selection &selection);
  /// Each gives 0 where the answer has not come, or names no op.
  uint32_t lineByLineage(Run &run, Selection &selection);
  uint32_t lineByDiff(const Place &here) const;

  Counterpart counterpart;
  /// What the user chose, and where that was last seen.
  Place anchor, shown;
  Selection last;
  uint64_t lastRun = 0, lastChoices = 0;
  bool wantsDiff = false, wantsLineage = false;
  std::optional<StepRef> displaced;
  /// Whether the selected step was chosen in an earlier run, and has yet to be found in this one.
  bool inherited = false;
  /// A line of the user's file whose op is being looked for, or 0.
  uint32_t sourceLine = 0;
  NameCache names;
};

} // namespace tilescope
