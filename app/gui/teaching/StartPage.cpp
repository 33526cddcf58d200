#include "app/gui/views/Views.h"
#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {

void drawStartPage(App &app) {
  if (emptyState("Tilescope", "Open a .mlir file, or drop one here.", "Open…"))
    app.execute("file.open");
}

} // namespace tilescope::gui
