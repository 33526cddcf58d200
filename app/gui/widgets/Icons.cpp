#include "app/gui/widgets/Icons.h"

#include <cmath>

namespace tilescope::gui {

void paintIcon(Icon icon, ImVec2 centre, ImU32 color) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  centre = {std::round(centre.x), std::round(centre.y)};
  auto stroke = [&](std::initializer_list<ImVec2> points) {
    for (ImVec2 point : points)
      list.PathLineTo(centre + px(point.x, point.y));
    list.PathStroke(color, 0, px(1.3F));
  };
  auto corners = [&](float tip, float end) {
    for (float x : {-1.F, 1.F})
      for (float y : {-1.F, 1.F})
        stroke({{x * end, y * tip}, {x * tip, y * tip}, {x * tip, y * end}});
  };
  switch (icon) {
  case Icon::More:
    for (float x : {-5.F, 0.F, 5.F})
      list.AddCircleFilled(centre + px(x, 1), px(1.5F), color);
    return;
  case Icon::Split:
    list.AddRect(centre - px(6, 5), centre + px(7, 6), color, px(2), 0, px(1.2F));
    return stroke({{0.5F, -4.5F}, {0.5F, 5.5F}});
  case Icon::Fill:
    return corners(5.5F, 2);
  case Icon::Shrink:
    return corners(2.5F, 6);
  case Icon::Close:
    stroke({{-4, -4}, {4, 4}});
    return stroke({{-4, 4}, {4, -4}});
  case Icon::Bookmark:
    list.AddRectFilled(centre + px(-4, -6), centre + px(4, 2), color, px(1),
                       ImDrawFlags_RoundCornersTop);
    for (float x : {-4.F, 4.F})
      list.AddTriangleFilled(centre + px(x, 1), centre + px(-x / 4, 1), centre + px(x, 6), color);
    return;
  }
}

float iconWidth() { return std::round(px(26)); }

bool iconButton(llvm::StringRef name, Icon icon, llvm::StringRef tip) {
  bool pressed = blankButton(name, {iconWidth(), ImGui::GetFrameHeight()}, 0, theme().hovered);
  paintIcon(icon, (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5F,
            ImGui::IsItemHovered() ? theme().text : theme().muted);
  tooltip(tip);
  return pressed;
}

bool iconMenu(const std::string &name, Icon icon, llvm::StringRef tip) {
  if (iconButton(name, icon, tip))
    ImGui::OpenPopup(name.c_str());
  if (!ImGui::IsPopupOpen(name.c_str()))
    return false;
  ImGui::SetNextWindowPos(ImGui::GetItemRectMax() + px(0, 4), ImGuiCond_Always, {1, 0});
  return ImGui::BeginPopup(name.c_str());
}

} // namespace tilescope::gui
