#include "app/gui/widgets/Widgets.h"

#include "app/gui/App.h"
#include "app/gui/widgets/LinkedText.h"
#include "core/model/Weights.h"

#include <cfloat>
#include <cmath>
#include <imgui_stdlib.h>

namespace tilescope::gui {

static ImVec2 measure(llvm::StringRef text, Font which, float wrapWidth = 0) {
  if (text.empty())
    return {0, fontSize(which)};
  return font(which)->CalcTextSizeA(fontSize(which), FLT_MAX, wrapWidth, text.begin(), text.end());
}

void paintWrapped(ImVec2 at, llvm::StringRef text, ImU32 color, Font which, float width) {
  if (!text.empty())
    ImGui::GetWindowDrawList()->AddText(font(which), fontSize(which),
                                        {std::round(at.x), std::round(at.y)}, color, text.begin(),
                                        text.end(), width);
}

float textWidth(llvm::StringRef text, Font font) { return measure(text, font).x; }

float paintText(ImVec2 at, llvm::StringRef text, ImU32 color, Font which, float maxWidth) {
  text = text.take_front(2000).split('\n').first;
  float width = textWidth(text, which);
  if (width <= maxWidth + 0.5F) {
    paintWrapped(at, text, color, which, 0);
    return width;
  }
  const char *end = text.begin();
  float room = std::max(1.F, maxWidth - textWidth("…", which));
  font(which)->CalcTextSizeA(fontSize(which), room, 0, text.begin(), text.end(), &end);
  paintWrapped(at, std::string(text.begin(), end) + "…", color, which, 0);
  return maxWidth;
}

void label(llvm::StringRef text, ImU32 color, Font font) {
  WithFont with(font);
  ImGui::PushStyleColor(ImGuiCol_Text, color ? color : theme().text);
  ImGui::TextUnformatted(text.empty() ? "" : text.begin(), text.empty() ? nullptr : text.end());
  ImGui::PopStyleColor();
}

void paragraph(llvm::StringRef text, ImU32 color, Font font) {
  if (!lineMentionsIn(text).empty()) {
    // An empty label takes the line's baseline.
    float width = std::max(1.F, ImGui::GetContentRegionAvail().x);
    label("", color, font);
    ImVec2 at = ImGui::GetItemRectMin();
    ImGui::SameLine(0, 0);
    float lowered = at.y - ImGui::GetCursorScreenPos().y;
    return ImGui::Dummy(paintLinked(at, text, color ? color : theme().text, font, width) +
                        ImVec2(0, lowered));
  }
  ImGui::PushTextWrapPos(0);
  label(text, color, font);
  ImGui::PopTextWrapPos();
}

void heading(llvm::StringRef text) { paragraph(text, 0, Font::Heading); }

static ImVec2 badgeSize(llvm::StringRef text) { return measure(text, Font::Small) + px(12, 4); }

float paintBadge(ImVec2 right, llvm::StringRef text, Tone tone) {
  ImVec2 size = badgeSize(text), min = right - ImVec2(size.x, size.y / 2);
  ImU32 color = theme().color(tone);
  ImGui::GetWindowDrawList()->AddRectFilled(min, min + size, faded(color, 0.16F), size.y / 2);
  paintText(min + px(6, 2), text, color, Font::Small);
  return size.x;
}

void badge(llvm::StringRef text, Tone tone) {
  // An empty label takes the line's baseline, so the pill lines up with text and with buttons.
  label("");
  float middle = (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2;
  ImGui::SameLine(0, 0);
  ImGui::Dummy({badgeSize(text).x, fontSize(Font::Text)});
  paintBadge({ImGui::GetItemRectMax().x, middle}, text, tone);
}

void callout(llvm::StringRef text, Tone tone, Font font) {
  ImVec2 at = ImGui::GetCursorScreenPos(), padding = px(12, 8);
  float width = ImGui::GetContentRegionAvail().x, inner = std::max(1.F, width - 2 * padding.x);
  bool hasLinks = !lineMentionsIn(text).empty();
  std::string shown =
      font == Font::Code && !hasLinks ? text.str() : wrappedAtSpaces(text, font, inner - 1);
  ImVec2 size(width, measure(shown, font, inner).y + 2 * padding.y);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(at, at + size, faded(theme().color(tone), 0.1F), px(6));
  list.AddRect(at, at + size, faded(theme().color(tone), 0.35F), px(6));
  if (hasLinks)
    paintLinked(at + padding, text, theme().text, font, inner - 1);
  else
    paintWrapped(at + padding, shown, theme().text, font, inner);
  ImGui::Dummy(size);
}

void beginTooltip() {
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(10, 8));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 5));
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(440));
}

void endTooltip() {
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
  ImGui::PopStyleVar(3);
}

void tooltip(llvm::StringRef text) {
  if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
    return;
  beginTooltip();
  label(text);
  probe("tooltip", text);
  endTooltip();
}

void paintSpinner(ImVec2 centre) {
  auto start = static_cast<float>(std::fmod(ImGui::GetTime() * 5, 2 * M_PI));
  ImGui::GetWindowDrawList()->PathArcTo(centre, px(5.5F), start, start + 4.5F, 16);
  ImGui::GetWindowDrawList()->PathStroke(theme().accent, 0, px(1.8F));
  redrawIn(1.0 / 15);
}

void spinner() {
  ImGui::Dummy({fontSize(Font::Text), fontSize(Font::Text)});
  paintSpinner((ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5F);
}

void paintChevron(ImVec2 centre, bool open, ImU32 color) {
  ImVec2 along = open ? px(0, 1.8F) : px(1.8F, 0), across = open ? px(3.6F, 0) : px(0, 3.6F);
  ImVec2 points[] = {centre - along - across, centre + along, centre - along + across};
  ImGui::GetWindowDrawList()->AddPolyline(points, 3, color, 0, px(1.4F));
}

bool blankButton(llvm::StringRef name, ImVec2 size, ImU32 fill, ImU32 hoveredFill) {
  ImGui::PushID(name.begin(), name.end());
  ImGui::PushStyleColor(ImGuiCol_Button, fill);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, hoveredFill);
  bool pressed = ImGui::Button("##button", size);
  ImGui::PopStyleColor(2);
  ImGui::PopID();
  probe(name, name);
  return pressed || (ImGui::IsItemFocused() && ImGui::GetIO().NavVisible && keyPressed("Enter"));
}

static void paintCentred(llvm::StringRef text, ImU32 color) {
  ImVec2 middle = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5F;
  paintText(middle - measure(text, Font::Text) * 0.5F, text, color);
}

float buttonWidth(llvm::StringRef text) { return std::round(textWidth(text) + px(22)); }

static float controlHeight() { return fontSize(Font::Text) + 2 * ImGui::GetStyle().FramePadding.y; }

bool button(llvm::StringRef text, Look look, bool enabled) {
  const Theme &colors = theme();
  bool primary = look == Look::Primary && enabled;
  ImU32 fill = primary               ? colors.accent
               : look == Look::Quiet ? 0
                                     : ImGui::GetColorU32(ImGuiCol_Button);
  ImGui::BeginDisabled(!enabled);
  bool pressed = blankButton(text, {buttonWidth(text), controlHeight()}, fill,
                             primary ? faded(colors.accent, 0.85F) : colors.hovered);
  ImGui::EndDisabled();
  paintCentred(text, primary               ? colors.onAccent
                     : !enabled            ? colors.faint
                     : look == Look::Quiet ? colors.muted
                                           : colors.text);
  return pressed && enabled;
}

bool dropDown(const char *id, llvm::StringRef text, float maxWidth) {
  float width = std::min(textWidth(text) + px(36), maxWidth);
  if (blankButton(id, {width, controlHeight()}, ImGui::GetColorU32(ImGuiCol_Button),
                  theme().hovered))
    ImGui::OpenPopup(id);
  probe(id, text);
  ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
  paintText(min + ImVec2(px(10), ImGui::GetStyle().FramePadding.y), text, theme().text, Font::Text,
            width - px(36));
  paintChevron({max.x - px(13), (min.y + max.y) / 2}, true, theme().muted);
  if (!ImGui::IsPopupOpen(id))
    return false;
  ImGui::SetNextWindowPos({min.x, max.y + px(4)});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {px(560), px(480)});
  return ImGui::BeginPopup(id);
}

bool link(llvm::StringRef text, Font font) {
  WithFont with(font);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImVec2 size = measure(text, font);
  bool pressed = blankButton(text, {std::max(size.x, 1.F), size.y}, 0, 0);
  ImGui::PopStyleVar();
  ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
  paintText(min, text, theme().accent, font);
  if (ImGui::IsItemHovered()) {
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    ImGui::GetWindowDrawList()->AddLine({min.x, max.y}, max, theme().accent);
  }
  return pressed;
}

bool segmented(llvm::ArrayRef<llvm::StringRef> choices, int &chosen) {
  ImVec2 at = ImGui::GetCursorScreenPos(), size(0, controlHeight());
  for (llvm::StringRef choice : choices)
    size.x += buttonWidth(choice);
  ImGui::GetWindowDrawList()->AddRectFilled(at, at + size, ImGui::GetColorU32(ImGuiCol_Button),
                                            px(5));
  int was = chosen;
  for (int index = 0; index < static_cast<int>(choices.size()); ++index) {
    if (index)
      ImGui::SameLine(0, 0);
    ImU32 fill = index == was ? faded(theme().accent, 0.22F) : 0;
    if (blankButton(choices[index], {buttonWidth(choices[index]), size.y}, fill,
                    fill ? fill : theme().hovered))
      chosen = index;
    paintCentred(choices[index], index == was ? theme().text : theme().muted);
  }
  return chosen != was;
}

bool textField(const char *id, llvm::StringRef hint, std::string &text, float width,
               ImGuiInputTextFlags flags) {
  ImGui::PushID(id);
  ImGui::SetNextItemWidth(width > 0 ? width : -FLT_MIN);
  // Escape makes ImGui put the old text back, and here it only leaves the field.
  std::string typed = text;
  bool changed = ImGui::InputTextWithHint("##field", hint.str().c_str(), &typed, flags) &&
                 !keyPressed("Escape");
  if (!keyPressed("Escape"))
    text = std::move(typed);
  ImGui::PopID();
  probe(id, text);
  return changed;
}

bool listRow(llvm::StringRef name, bool selected, float height) {
  ImU32 fill = selected ? faded(theme().accent, 0.2F) : 0;
  return blankButton(name, {std::max(1.F, ImGui::GetContentRegionAvail().x), height}, fill,
                     selected ? fill : faded(theme().hovered, 0.6F));
}

void alignRight(float width) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                       std::max(0.F, ImGui::GetContentRegionAvail().x - width));
}

void sameLineIfFits(float width) {
  ImGui::SameLine();
  if (ImGui::GetContentRegionAvail().x < width)
    ImGui::NewLine();
}

void copyToClipboard(llvm::StringRef text) {
  ImGui::SetClipboardText(withWeights(text)->getBufferStart());
}

} // namespace tilescope::gui
