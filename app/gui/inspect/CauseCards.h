#pragma once

#include "app/gui/App.h"
#include "core/protocol/requests/CausesRequest.h"

namespace tilescope::gui {

/// A card for each cause. One at a time shows its checklist and its ops: the first, until another
/// is clicked.
void drawCauses(App &app, const Trace &trace, llvm::ArrayRef<const RootCause *> causes);

} // namespace tilescope::gui
