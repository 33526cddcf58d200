#pragma once

#include "app/gui/App.h"
#include "core/protocol/requests/InsideRequest.h"

#include <set>

namespace tilescope::gui {

/// The rows of the timeline: each step and, below those that are open, their children.
class StepTree {
public:
  struct Row {
    uint32_t step = 0;
    /// Null for the step itself, and for a note.
    const Child *child = nullptr;
    /// A line of text that stands in for children, or follows them.
    bool isNote = false;

    StepRef ref() const { return {step, child ? child->path : std::vector<uint32_t>()}; }
  };

  /// Takes in new steps and answers, and opens what lies above the selection.
  void update(Run &run, const StepRef &selected);

  llvm::ArrayRef<Row> rows() const { return visible; }
  /// The row of `step`, or else of the nearest thing before it.
  size_t rowOf(const StepRef &step) const;
  const Child *childAt(const StepRef &step) const;
  /// The text of a step's note.
  const std::string &noteOf(uint32_t step) const { return insides.at(step).note; }
  /// Whether its children have been asked for and have not come.
  bool isLoading(uint32_t step) const;

  bool canOpen(const Trace &trace, const Row &row) const;
  bool isOpen(const StepRef &step) const { return open.contains(step); }
  void setOpen(const StepRef &step, bool value);

private:
  struct Inside {
    std::vector<Child> children;
    std::string note;
    bool loaded = false;
  };
  void load(Run &run, uint32_t step);
  void rebuild(size_t steps);
  bool hasChildren(const Row &row) const;

  uint64_t runId = 0;
  size_t stepCount = 0;
  StepRef lastSelected;
  std::set<StepRef> open;
  std::map<uint32_t, Inside> insides;
  std::vector<Row> visible;
  bool stale = true;
};

/// The window's tree, brought up to date.
StepTree &stepTree(App &app);

} // namespace tilescope::gui
