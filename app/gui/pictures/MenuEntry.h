#pragma once

#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {

/// A row of a `dropDown`'s popup, which closes when the row is chosen.
inline bool menuEntry(llvm::StringRef text, bool selected) {
  ImVec2 at = ImGui::GetCursorScreenPos();
  ImGui::PushID(text.begin(), text.end());
  bool chosen = ImGui::Selectable("##entry", selected);
  ImGui::PopID();
  probe(text, text);
  ImGui::SetCursorScreenPos(at);
  label(text);
  return chosen;
}

} // namespace tilescope::gui
