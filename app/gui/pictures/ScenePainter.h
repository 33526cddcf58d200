#pragma once

#include "app/gui/Theme.h"
#include "viz/Scene.h"

namespace tilescope::gui {

viz::Theme sceneTheme();

/// Paints into the current window, with the scene's (0, 0) at `origin` and `scale` pixels to a
/// unit.
void paintScene(const viz::Scene &scene, viz::Point origin, double scale);

} // namespace tilescope::gui
