// Where `TILESCOPE_UI_STATE` names a file, the window writes to it after each frame what is on
// screen. The UI tests and benchmarks read it.
#pragma once

#include <cstdint>

namespace tilescope::gui {

/// Whether it is worth making the names and texts for `probe`.
bool probing();

struct FrameReport {
  int64_t frames = 0;
  /// How often Pause was pressed. A test presses it to learn that its input has arrived.
  int64_t pauses = 0;
  /// Whether all input has had its effect, and whether all work is done too.
  bool caughtUp = false, settled = false;
  /// The time from the last shortcut to the end of the first frame that shows all its effect.
  double responseSeconds = 0;
};

void writeProbes(const FrameReport &report);

} // namespace tilescope::gui
