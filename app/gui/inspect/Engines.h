#pragma once

#include "app/gui/App.h"
#include "core/session/queries/EngineComparison.h"

namespace tilescope::gui {

/// The check of two runs that are on different engines, in the Compare pane.
class EngineCheck {
public:
  /// Draws the button that starts it, and then what it found. In the frame in which it finds where
  /// the runs part, it returns that row of `compareRuns`.
  std::optional<size_t> draw(App &app, std::array<Run *, 2> runs);
  /// Null until `run` has been checked.
  const CheckReport *reportOf(const Run &run) const;

private:
  /// The ids of the runs that the rest is about.
  std::array<uint64_t, 2> of{};
  std::optional<std::array<CheckRequest, 2>> requests;
  std::vector<CheckReport> reports;
  std::optional<EngineComparison> comparison;
};

} // namespace tilescope::gui
