#include "app/gui/shell/Shell.h"

#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope::gui {
namespace {

constexpr ImGuiWindowFlags fixed =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

float gap() { return std::round(px(6)); }

void drawPart(App &app, Part part, ImVec2 min, ImVec2 max, llvm::function_ref<void()> draw) {
  auto &keyboard = app.state<Keyboard>();
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(min, max, theme().panel, px(8));
  if (keyboard.part == part && keyboard.showsFocus)
    list.AddRect(min - px(1, 1), max + px(1, 1), faded(theme().accent, 0.7F), px(9), 0, px(1.5F));
  ImGui::SetCursorScreenPos(min);
  if (keyboard.part == part && std::exchange(keyboard.moved, false))
    ImGui::SetNextWindowFocus();
  ImGui::BeginChild(static_cast<ImGuiID>(part) + 1, max - min, false, fixed);
  if (ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows) && !keyboard.popupOpen &&
      (ImGui::IsMouseClicked(ImGuiMouseButton_Left) ||
       ImGui::IsMouseClicked(ImGuiMouseButton_Right))) {
    keyboard.part = part;
    keyboard.showsFocus = false;
  }
  draw();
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

std::vector<const Pane *> visiblePanes(App &app) {
  std::vector<const Pane *> panes;
  for (const Pane &pane : allPanes())
    if (!pane.visible || pane.visible(app))
      panes.push_back(&pane);
  return panes;
}

void drawTabs(App &app, llvm::ArrayRef<const Pane *> panes, const Pane *front) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  ImVec2 corner = ImGui::GetWindowPos();
  float y = px(5), line = 0;
  ImGui::SetCursorPos({px(6), y});
  for (const Pane *pane : panes) {
    if (pane != panes.front())
      ImGui::SameLine(0, 0);
    if (pane != panes.front() && ImGui::GetContentRegionAvail().x < buttonWidth(pane->title))
      ImGui::SetCursorPos({px(6), y += px(32)});
    if (button(pane->title, Look::Quiet))
      app.pane = pane->id;
    probe("tab " + pane->id, pane->title);
    tooltip(pane->help);
    ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
    line = max.y + px(5);
    if (pane == front) {
      paintText((min + max - ImVec2(textWidth(pane->title), fontSize(Font::Text))) * 0.5F,
                pane->title, theme().text);
      list.AddRectFilled({min.x + px(8), line - px(2)}, {max.x - px(8), line}, theme().accent);
    }
  }
  list.AddLine({corner.x, line}, {corner.x + ImGui::GetWindowWidth(), line}, theme().border);
  ImGui::SetCursorScreenPos({corner.x, std::round(line + px(1))});
}

void drawPanes(App &app) {
  std::vector<const Pane *> panes = visiblePanes(app);
  if (panes.empty())
    return ImGui::Dummy({0, 0});
  auto named = std::ranges::find(panes, app.pane, &Pane::id);
  const Pane *front = named == panes.end() ? panes.front() : *named;
  drawTabs(app, panes, front);
  probe("pane", front->id);
  if (beginPadded(front->id.c_str(), {0, 0}))
    front->draw(app);
  ImGui::EndChild();
}

void drawRun(App &app, Run &run, ImVec2 min, ImVec2 max) {
  app.follower.update(run, app.selection(), app.selectCount());
  collectProblems(app, run);
  auto &settings = app.state<Settings>();
  ImVec2 room = max - min;
  float bottom = max.y;
  if (!app.state<Problems>().rows.empty()) {
    float height = settings.problemsHeight
                       ? std::max(px(60), std::min(px(settings.problemsHeight), room.y * 0.6F))
                       : std::min(problemsHeightNeeded(app) + gap(), room.y * 0.4F);
    bottom -= std::round(height);
    drawPart(app, Part::Problems, {min.x, bottom + gap()}, max, [&] { drawProblems(app); });
    if (float moved = splitter("problems splitter", {min.x, bottom}, {max.x, bottom + gap()}))
      settings.problemsHeight = std::max(1.F, max.y - bottom - moved) / px(1);
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
      settings.problemsHeight = 0;
  }
  float left = std::round(
      min.x + std::clamp<float>(px(settings.timelineWidth), room.x * 0.08F, room.x * 0.28F));
  double &share =
      settings.diffMode == DiffMode::SideBySide ? settings.paneShareWhenSplit : settings.paneShare;
  float right = std::round(max.x - (max.x - left) * std::clamp(share, 0.15, 0.85));
  drawPart(app, Part::Timeline, min, {left, bottom}, [&] { drawTimeline(app, run); });
  drawPart(app, Part::Code, {left + gap(), min.y}, {right, bottom}, [&] { drawIr(app, run); });
  drawPart(app, Part::Pane, {right + gap(), min.y}, {max.x, bottom}, [&] { drawPanes(app); });
  if (float moved = splitter("timeline splitter", {left, min.y}, {left + gap(), bottom}))
    settings.timelineWidth = std::max(0.F, left + moved - min.x) / px(1);
  if (float moved = splitter("pane splitter", {right, min.y}, {right + gap(), bottom}))
    share = std::clamp((max.x - right - moved) / (max.x - left), 0.F, 1.F);
}

void probeSelection(App &app) {
  auto state = [](llvm::StringRef name, llvm::StringRef text) { probe(name, text, {}, {}); };
  const Selection &selection = app.selection();
  state("selected step", selection.step.text());
  state("selected line", std::to_string(selection.line));
  state("selected value", selection.value);
  state("selected element", formatText("{0:$[,]}", llvm::iterator_range(selection.element)));
  state("theme", theme().dark ? "dark" : "light");
}

void moveKeyboard(App &app, int by) {
  auto &keyboard = app.state<Keyboard>();
  int parts = app.state<Problems>().rows.empty() ? 3 : 4;
  keyboard.part = static_cast<Part>((static_cast<int>(keyboard.part) + parts + by) % parts);
  keyboard.moved = keyboard.showsFocus = true;
}

void turnPane(App &app, int by) {
  std::vector<const Pane *> panes = visiblePanes(app);
  size_t at = std::ranges::find(panes, app.pane, &Pane::id) - panes.begin();
  if (!panes.empty())
    app.pane = panes[(at + panes.size() + by) % panes.size()]->id;
}

void zoomBy(App &app, double step) {
  double &zoom = app.state<Settings>().zoom;
  zoom = step == 0 ? 1 : std::clamp(zoom + step, 0.7, 2.5);
}

Commands commands{{.id = "view.nextPane",
                   .menu = "View",
                   .title = "Next tab",
                   .shortcuts = "Ctrl+Tab",
                   .run = [](App &app) { turnPane(app, 1); },
                   .order = 200},
                  {.id = "view.previousPane",
                   .menu = "View",
                   .title = "Previous tab",
                   .shortcuts = "Ctrl+Shift+Tab",
                   .run = [](App &app) { turnPane(app, -1); },
                   .order = 201},
                  {.id = "view.nextPart",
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
                   .order = 211},
                  {.id = "view.theme",
                   .menu = "View",
                   .title = "Light theme",
                   .run = [](App &app) { app.state<Settings>().dark ^= true; },
                   .enabled = always,
                   .checked = [](App &app) { return !app.state<Settings>().dark; },
                   .order = 900},
                  {.id = "view.zoomIn",
                   .menu = "View",
                   .title = "Larger text",
                   .shortcuts = "Ctrl+= Ctrl+Shift+=",
                   .run = [](App &app) { zoomBy(app, 0.1); },
                   .enabled = always,
                   .order = 910},
                  {.id = "view.zoomOut",
                   .menu = "View",
                   .title = "Smaller text",
                   .shortcuts = "Ctrl+-",
                   .run = [](App &app) { zoomBy(app, -0.1); },
                   .enabled = always,
                   .order = 911},
                  {.id = "view.zoomReset",
                   .menu = "View",
                   .title = "Normal text",
                   .shortcuts = "Ctrl+0",
                   .run = [](App &app) { zoomBy(app, 0); },
                   .enabled = always,
                   .order = 912},
                  {.id = "run.cancel",
                   .menu = "Run",
                   .title = "Cancel the work in progress",
                   .shortcuts = "Shift+F5",
                   .run = [](App &app) { app.run()->cancel(); },
                   .enabled = [](App &app) { return app.run() && app.run()->activity(); },
                   .order = 900}};

} // namespace

const std::vector<Pane> &allPanes() {
  std::vector<Pane> &panes = Registered<Pane>::all();
  if (!std::ranges::is_sorted(panes, {}, &Pane::order))
    std::ranges::sort(panes, {}, &Pane::order);
  return panes;
}

bool takeChord(App &app, llvm::StringRef chord) {
  const auto &keyboard = app.state<Keyboard>();
  if (keyboard.popupOpen)
    return false;
  if (keyboard.part != Part::Pane || !CodeView::active())
    irView(app).activate();
  bool inCode = keyboard.part == Part::Code ||
                (keyboard.part == Part::Pane && CodeView::active() != &irView(app));
  llvm::StringRef scope = inCode ? "code" : keyboard.part == Part::Timeline ? "timeline" : "";
  return runShortcut(app, chord, scope, keyboard.typing);
}

void drawShell(App &app) {
  ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, px(9, 12));
  ImGui::Begin("Tilescope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_MenuBar |
                   ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus | fixed);
  bool hasBar = ImGui::BeginMenuBar();
  ImGui::PopStyleVar(2);
  if (hasBar) {
    drawTopBar(app);
    ImGui::EndMenuBar();
  }
  drawLesson(app);
  ImVec2 min(gap(), ImGui::GetCursorScreenPos().y),
      max = screen - ImVec2(gap(), std::round(px(28)));
  if (Run *run = app.run()) {
    drawRun(app, *run, min, max);
  } else {
    ImGui::SetCursorScreenPos(min);
    if (beginPadded("start", max - min))
      drawStartPage(app);
    ImGui::EndChild();
  }
  ImGui::SetCursorScreenPos({gap() + px(8), max.y + px(7)});
  drawStatusBar(app);
  probeSelection(app);
  for (const Overlay &overlay : Registered<Overlay>::all())
    overlay.draw(app);
  auto &keyboard = app.state<Keyboard>();
  keyboard.popupOpen = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  keyboard.typing = ImGui::GetIO().WantTextInput;
  ImGui::End();
}

} // namespace tilescope::gui
