#pragma once

#include "app/gui/App.h"
#include "app/gui/widgets/Picker.h"

namespace tilescope::gui {

/// Has the user pick one of `items` in a dialog. `picked` is called between frames.
void quickPick(App &app, std::string title, std::vector<Picker::Item> items,
               std::function<void(size_t)> picked);

} // namespace tilescope::gui
