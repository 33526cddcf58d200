#include "app/gui/widgets/Picker.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <imgui_stdlib.h>

namespace tilescope::gui {

static float rowHeight() { return std::round(px(28)); }

/// Less is better; absent where some word of the query is missing.
static std::optional<int> rank(const Picker::Item &item, llvm::StringRef query) {
  llvm::StringRef title = item.title;
  query = query.trim();
  int inDetail = 0;
  for (llvm::StringRef word : llvm::split(query, ' '))
    if (!title.contains_insensitive(word)) {
      if (!llvm::StringRef(item.detail).contains_insensitive(word))
        return std::nullopt;
      ++inDetail;
    }
  return title.equals_insensitive(query)        ? 0
         : title.starts_with_insensitive(query) ? 1
                                                : 2 + inDetail;
}

void Picker::reset(std::vector<Item> all) {
  items = std::move(all);
  query.clear();
  filter();
}

void Picker::filter() {
  std::vector<std::pair<int, size_t>> ranked;
  for (size_t index = 0; index < items.size(); ++index)
    if (std::optional<int> place = rank(items[index], query))
      ranked.emplace_back(*place, index);
  llvm::sort(ranked);
  matches.clear();
  llvm::append_range(matches, llvm::make_second_range(ranked));
  cursor = 0;
}

void scrollToRow(size_t row, float height) {
  float top = row * height, room = ImGui::GetWindowHeight();
  float margin = std::min(height, room / 4);
  if (top - margin < ImGui::GetScrollY())
    ImGui::SetScrollY(std::max(0.F, top - margin));
  else if (top + height + margin > ImGui::GetScrollY() + room)
    ImGui::SetScrollY(top + height + margin - room);
}

bool Picker::drawRow(size_t position) {
  const Item &item = items[matches[position]];
  ImGui::PushID(static_cast<int>(position));
  bool picked = listRow(item.title, position == cursor, rowHeight());
  ImGui::PopID();
  if (ImGui::IsItemHovered())
    pointed = matches[position];
  ImVec2 at = ImGui::GetItemRectMin() + ImVec2(px(10), (rowHeight() - fontSize(Font::Text)) / 2);
  float right = ImGui::GetItemRectMax().x - px(10) - textWidth(item.aside, Font::Small);
  paintText({right, at.y + px(1)}, item.aside, theme().muted, Font::Small);
  at.x += paintText(at, item.title, theme().text, Font::Text, right - at.x - px(8)) + px(10);
  if (right - at.x > px(50))
    paintText(at + px(0, 1), item.detail, theme().faint, Font::Small, right - at.x - px(8));
  return picked;
}

std::optional<size_t> Picker::draw(const char *id, llvm::StringRef hint, float height) {
  if (std::exchange(wantsFocus, false))
    ImGui::SetKeyboardFocusHere();
  // With a history callback, the box keeps Up and Down from moving the keyboard focus.
  ImGui::PushID(id);
  ImGui::SetNextItemWidth(-1);
  std::string was = query;
  ImGui::InputTextWithHint("##query", hint.str().c_str(), &query,
                           ImGuiInputTextFlags_CallbackHistory,
                           [](ImGuiInputTextCallbackData *) { return 0; });
  bool entered = ImGui::IsItemDeactivated() && keyPressed("Enter");
  ImGui::PopID();
  probe(id, query);
  bool typing = ImGui::IsItemActive(), moved = query != was;
  if (moved)
    filter();
  if (typing && !matches.empty() && (keyPressed("Down") || keyPressed("Up"))) {
    cursor = (cursor + (keyPressed("Down") ? 1 : matches.size() - 1)) % matches.size();
    moved = true;
  }
  pointed = matches.empty() ? std::nullopt : std::optional(matches[cursor]);
  std::optional<size_t> picked = entered ? pointed : std::nullopt;
  wantsFocus = entered;

  ImGui::BeginChild(id, {0, height}, false, ImGuiWindowFlags_NoNav);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  if (moved)
    scrollToRow(cursor, rowHeight());
  if (matches.empty())
    label("Nothing matches.", theme().muted);
  ImGuiListClipper clipper;
  clipper.Begin(matches.size(), rowHeight());
  while (clipper.Step())
    for (int position = clipper.DisplayStart; position < clipper.DisplayEnd; ++position)
      if (drawRow(position))
        picked = matches[position];
  ImGui::PopStyleVar();
  ImGui::EndChild();
  return picked;
}

} // namespace tilescope::gui
