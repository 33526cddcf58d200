#pragma once

#include "app/gui/App.h"
#include "core/protocol/requests/CatalogRequest.h"

namespace tilescope::gui {

/// The registered passes by name, without waiting. Empty until they have come.
llvm::ArrayRef<PassEntry> catalog(App &app);
/// Null where the pass is not known.
const PassEntry *findPass(App &app, llvm::StringRef name);
/// What a pass does and why, in plain words where the glossary has them.
std::string describePass(App &app, llvm::StringRef name);

} // namespace tilescope::gui
