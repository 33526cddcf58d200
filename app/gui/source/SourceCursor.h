#pragma once

#include "app/gui/App.h"
#include "app/gui/source/SourceShelf.h"
#include "core/session/queries/Names.h"

namespace tilescope::gui {

/// The place in the user's files that goes with the selection. Each follows the other.
class SourceCursor {
public:
  using File = SourceShelf::File;
  struct Place {
    const File *file = nullptr;
    uint32_t line = 0;
    bool operator==(const Place &) const = default;
  };

  /// Catches up with the run and the selection. Call it before anything else in a frame.
  void update(App &app);
  /// Goes to a line, and selects what the step has made of it, once that is known.
  void choose(App &app, Place next);
  /// Turns to another file, and stays with that sort of file from op to op.
  void turnTo(App &app, const File &file);

  /// The input, the scripts, and the files that the step's locations lead to, where readable.
  std::vector<const File *> files(App &app);
  /// The file that a message about `line` means by `name`, which may lack its folder or be empty.
  const File &fileCalled(App &app, llvm::StringRef name, uint32_t line);
  /// The further lines of the shown file that the selected op stems from, ascending.
  std::vector<uint32_t> relatedLines(App &app);

  /// Its file is never null after `update`.
  Place place;
  /// The transform op of the selected step, if that is one.
  Place running;
  /// The printed lines of the step's ops that stem from `place`; null until they are known.
  std::optional<std::vector<uint32_t>> ops;
  /// Counts the moves that the pane should scroll to.
  uint64_t moves = 0;

private:
  void startRun(const Run &run);
  void findRunningTransform(App &app);
  void followSelection(App &app);
  void selectOpsOfPlace(App &app);
  void moveTo(Place next);
  std::optional<uint32_t> indexOf(const File &file) const;

  uint64_t runId = 0;
  std::optional<SourceShelf> shelf;
  std::shared_ptr<const SourceLinks> links;
  std::pair<StepRef, uint32_t> followed;
  /// Whether `place` was chosen, and has yet to find its op.
  bool seeking = false;
  /// Whether the user has turned from a Python or Fortran file back to the IR.
  bool prefersInput = false;
};

} // namespace tilescope::gui
