// Focus: the IR view shows one op's ancestors and descendants, and nothing else.
#pragma once

#include "app/gui/App.h"
#include "core/session/queries/Lifetime.h"

namespace tilescope::gui {

class CodeView;

/// The ops in focus by kind. Null without a focus, and until they are known.
const std::vector<Lifetime> *kindsInFocus(App &app);

/// Tells `code` which lines stay, and says so in a bar. Without a focus it draws nothing.
void drawFocus(App &app, CodeView &code);

/// Selects the next op in focus of that name at `step`, going round. `kindsInFocus` must be known.
void selectNextInFocus(App &app, uint32_t step, llvm::StringRef name);

} // namespace tilescope::gui
