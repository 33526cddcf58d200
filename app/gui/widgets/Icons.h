// Square buttons that show a sign. UI tests know each by its name.
#pragma once

#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {

enum class Icon : uint8_t { More, Split, Fill, Shrink, Close, Bookmark };

void paintIcon(Icon icon, ImVec2 centre, ImU32 color);
float iconWidth();
bool iconButton(llvm::StringRef name, Icon icon, llvm::StringRef tip);
/// One that opens a popup. Call `ImGui::EndPopup` where it returns true.
bool iconMenu(const std::string &name, Icon icon, llvm::StringRef tip);

} // namespace tilescope::gui
