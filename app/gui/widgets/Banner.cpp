#include "app/gui/widgets/Banner.h"

#include "app/gui/platform/ImGuiVersion.h"

#include <cmath>

namespace tilescope::gui {

void beginBanner(const char *id, int lines, Tone tone) {
  ImVec2 padding = px(10, 6), spacing = px(8, 3);
  float height = fontSize(Font::Text) + (lines - 1) * (fontSize(Font::Small) + spacing.y);
  ImVec2 size(ImGui::GetWindowWidth() - px(24), std::round(height + 2 * padding.y));
  ImGui::SetCursorPosX(px(12));
  ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size,
                                            faded(theme().color(tone), 0.12F), px(6));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  beginPadded(id, size, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, spacing);
}

bool bannerTitle(llvm::StringRef title, llvm::StringRef action, llvm::StringRef tip) {
  float room = std::max(1.F, ImGui::GetContentRegionAvail().x - textWidth(action) - px(12));
  paintText(ImGui::GetCursorScreenPos(), title, theme().text, Font::Text, room);
  ImGui::Dummy({room, fontSize(Font::Text)});
  if (textWidth(title) > room)
    tooltip(title);
  alignRight(textWidth(action));
  bool pressed = link(action);
  tooltip(tip);
  return pressed;
}

void endBanner() {
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

} // namespace tilescope::gui
