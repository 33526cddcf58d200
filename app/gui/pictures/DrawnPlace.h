#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// The selection as the picture panes follow it: without its element and, on a step that broke or
/// never ran, moved to the last good step.
inline Selection drawnPlace(const App &app) {
  Selection place = app.selection();
  place.element.clear();
  const Run &run = *app.run();
  if (run.feed().done() && place.step.children.empty() &&
      place.step.index > run.trace().lastGoodStep())
    return {{run.trace().lastGoodStep()}};
  return place;
}

} // namespace tilescope::gui
