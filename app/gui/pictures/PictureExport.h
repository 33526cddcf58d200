#pragma once

#include "app/gui/App.h"
#include "viz/Scene.h"

namespace tilescope::gui {

/// A picture as it is to leave the window.
struct PictureExport {
  viz::Scene scene;
  double scale = 1;

  /// Asks where to save it. The ending of the name that is chosen decides the format.
  void save(App &app, const std::string &proposedName) const;
  /// Puts it on the clipboard as a PNG.
  llvm::Error copy() const;
};

} // namespace tilescope::gui
