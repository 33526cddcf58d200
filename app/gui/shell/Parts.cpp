#include "app/gui/shell/Parts.h"

#include "app/gui/shell/Panes.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Icons.h"

#include <cmath>
#include <set>

namespace tilescope::gui {
namespace {

/// The parts that the last frame drew, in the order in which F6 goes through them.
struct DrawnParts {
  std::set<Part> parts;
};

void drawContent(App &app, Part part) {
  switch (part) {
  case Part::Timeline:
    return drawTimeline(app, *app.run());
  case Part::Code:
    return drawIr(app, *app.run());
  case Part::Pane:
  case Part::SecondPane:
    return drawPane(app, part);
  case Part::Problems:
    return drawProblems(app);
  }
}

void drawPart(App &app, Part part, ImVec2 min, ImVec2 max) {
  auto &keyboard = app.state<Keyboard>();
  app.state<DrawnParts>().parts.insert(part);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(min, max, theme().panel, px(8));
  if (keyboard.part == part && keyboard.showsFocus)
    list.AddRect(min - px(1, 1), max + px(1, 1), faded(theme().accent, 0.7F), px(9), 0, px(1.5F));
  ImGui::SetCursorScreenPos(min);
  if (keyboard.part == part && std::exchange(keyboard.moved, false))
    ImGui::SetNextWindowFocus();
  ImGui::BeginChild(static_cast<ImGuiID>(part) + 1, max - min, false, withoutScrolling);
  if (ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows) && !keyboard.popupOpen &&
      (ImGui::IsMouseClicked(ImGuiMouseButton_Left) ||
       ImGui::IsMouseClicked(ImGuiMouseButton_Right))) {
    keyboard.part = part;
    keyboard.showsFocus = false;
  }
  drawContent(app, part);
  ImGui::EndChild();
}

/// The gap between two parts. Returns how far it is being dragged.
float splitter(const char *id, ImVec2 min, ImVec2 max) {
  bool upright = max.y - min.y > max.x - min.x;
  ImGui::SetCursorScreenPos(min);
  ImGui::InvisibleButton(id, max - min);
  probe(id);
  if (ImGui::IsItemHovered() || ImGui::IsItemActive())
    ImGui::SetMouseCursor(upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left))
    return 0;
  ImVec2 moved = ImGui::GetMousePos() - (min + max) * 0.5F;
  return upright ? moved.x : moved.y;
}

void drawPanes(App &app, ImVec2 min, ImVec2 max) {
  if (!shownPanes(app)[1])
    return drawPart(app, Part::Pane, min, max);
  auto &arrangement = app.state<Arrangement>();
  float ImVec2::*along = arrangement.stacked ? &ImVec2::y : &ImVec2::x;
  float room = max.*along - min.*along;
  ImVec2 firstEnd = max, gapStart = min, gapEnd = max, secondStart = min;
  firstEnd.*along =
      gapStart.*along =
          std::round(min.*along + room * std::clamp(arrangement.share, 0.15, 0.85) - gap() / 2);
  secondStart.*along = gapEnd.*along = firstEnd.*along + gap();
  drawPart(app, Part::Pane, min, firstEnd);
  // What the first pane did may have taken the second away.
  if (shownPanes(app)[1])
    drawPart(app, Part::SecondPane, secondStart, max);
  if (float moved = splitter("second pane splitter", gapStart, gapEnd))
    arrangement.share = (firstEnd.*along + gap() / 2 + moved - min.*along) / room;
}

/// Returns where the parts above it end.
float drawProblemsBelow(App &app, ImVec2 min, ImVec2 max) {
  double &dragged = app.state<Settings>().problemsHeight;
  float room = max.y - min.y;
  float height = dragged ? std::max(px(60), std::min(px(dragged), room * 0.6F))
                         : std::min(problemsHeightNeeded(app) + gap(), room * 0.4F);
  float top = max.y - std::round(height);
  drawPart(app, Part::Problems, {min.x, top + gap()}, max);
  if (float moved = splitter("problems splitter", {min.x, top}, {max.x, top + gap()}))
    dragged = std::max(1.F, max.y - top - moved) / px(1);
  if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
    dragged = 0;
  return top;
}

void drawColumns(App &app, ImVec2 min, ImVec2 max) {
  auto &settings = app.state<Settings>();
  float width = max.x - min.x;
  bool paired = shownPanes(app)[1] && !app.state<Arrangement>().stacked;
  float widest = width * (paired ? 0.16F : 0.28F);
  float left =
      std::round(min.x + std::clamp<float>(px(settings.timelineWidth), width * 0.08F, widest));
  double &share = paired                                      ? settings.paneShareWhenPaired
                  : settings.diffMode == DiffMode::SideBySide ? settings.paneShareWhenSplit
                                                              : settings.paneShare;
  float right = std::round(max.x - (max.x - left) * std::clamp(share, 0.15, 0.85));
  drawPart(app, Part::Timeline, min, {left, max.y});
  drawPart(app, Part::Code, {left + gap(), min.y}, {right, max.y});
  drawPanes(app, {right + gap(), min.y}, max);
  if (float moved = splitter("timeline splitter", {left, min.y}, {left + gap(), max.y}))
    settings.timelineWidth = std::max(0.F, left + moved - min.x) / px(1);
  if (float moved = splitter("pane splitter", {right, min.y}, {right + gap(), max.y}))
    share = std::clamp((max.x - right - moved) / (max.x - left), 0.F, 1.F);
}

/// The IR and Problems have no strip of tabs to hold the way back.
void drawWayBack(App &app, Part part, ImVec2 corner) {
  ImVec2 size(iconWidth(), ImGui::GetFrameHeight());
  ImGui::SetCursorScreenPos(corner + ImVec2(-size.x - px(5), px(5)));
  ImGui::BeginChild("way back", size, false, withoutScrolling);
  drawFillButton(app, part);
  ImGui::EndChild();
}

void drawFilling(App &app, Part part, ImVec2 min, ImVec2 max) {
  if (app.state<Arrangement>().bothFill)
    return drawPanes(app, min, max);
  drawPart(app, part, min, max);
  if ((part == Part::Code || part == Part::Problems) && !isPresenting(app))
    drawWayBack(app, part, {max.x, min.y});
}

void moveKeyboard(App &app, int by) {
  auto &keyboard = app.state<Keyboard>();
  auto parts = llvm::to_vector(app.state<DrawnParts>().parts);
  if (parts.empty())
    return;
  size_t at = llvm::find(parts, keyboard.part) - parts.begin();
  keyboard.part =
      at == parts.size() ? parts.front() : parts[(at + parts.size() + by) % parts.size()];
  keyboard.moved = keyboard.showsFocus = true;
}

Commands commands{{.id = "view.nextPart",
                   .menu = "View",
                   .title = "Keyboard to the next part",
                   .shortcuts = "F6",
                   .run = [](App &app) { moveKeyboard(app, 1); },
                   .order = 210},
                  {.id = "view.previousPart",
                   .menu = "View",
                   .title = "Keyboard to the previous part",
                   .shortcuts = "Shift+F6",
                   .run = [](App &app) { moveKeyboard(app, -1); },
                   .order = 211}};

} // namespace

void drawParts(App &app, Run &run, ImVec2 min, ImVec2 max) {
  app.follower.update(run, app.selection(), app.selectCount());
  collectProblems(app, run);
  settlePanes(app);
  app.state<DrawnParts>().parts.clear();
  bool hasProblems = !app.state<Problems>().rows.empty();
  std::optional<Part> &filling = app.state<Arrangement>().filling;
  if (filling == Part::Problems && !hasProblems)
    filling.reset();
  if (filling)
    return drawFilling(app, *filling, min, max);
  if (hasProblems)
    max.y = drawProblemsBelow(app, min, max);
  if (llvm::any_of(shownPanes(app), [](const Pane *pane) { return pane && pane->wide; }))
    drawPanes(app, min, max);
  else
    drawColumns(app, min, max);
}

} // namespace tilescope::gui
