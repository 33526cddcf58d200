#include "app/gui/shell/Shell.h"

#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Parts.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope::gui {
namespace {

void probeSelection(App &app) {
  auto state = [](llvm::StringRef name, llvm::StringRef text) { probe(name, text, {}, {}); };
  const Selection &selection = app.selection();
  state("selected step", selection.step.text());
  state("selected line", std::to_string(selection.line));
  state("selected value", selection.value);
  state("selected element", formatText("{0:$[,]}", llvm::iterator_range(selection.element)));
  state("theme", theme().dark ? "dark" : "light");
}

void zoomBy(App &app, double step) {
  double &zoom = app.state<Settings>().zoom;
  zoom = step == 0 ? 1 : std::clamp(zoom + step, 0.7, 2.5);
}

Commands commands{{.id = "view.theme",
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

float gap() { return std::round(px(6)); }

bool takeChord(App &app, llvm::StringRef chord) {
  const auto &keyboard = app.state<Keyboard>();
  if (keyboard.popupOpen)
    return false;
  bool inPane = keyboard.part == Part::Pane || keyboard.part == Part::SecondPane;
  if (!inPane || !CodeView::active())
    irView(app).activate();
  bool inCode = keyboard.part == Part::Code || (inPane && CodeView::active() != &irView(app));
  llvm::StringRef scope = inCode ? "code" : keyboard.part == Part::Timeline ? "timeline" : "";
  if (isPresenting(app))
    scope = "presenter";
  return runShortcut(app, chord, scope, keyboard.typing);
}

void drawShell(App &app) {
  ImVec2 screen = ImGui::GetIO().DisplaySize;
  bool hasBars = !isPresenting(app);
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, px(9, 12));
  ImGui::Begin("Tilescope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   (hasBars ? ImGuiWindowFlags_MenuBar : 0) | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | withoutScrolling);
  bool hasBar = ImGui::BeginMenuBar();
  ImGui::PopStyleVar(2);
  if (hasBar) {
    drawTopBar(app);
    ImGui::EndMenuBar();
  }
  ImVec2 min(gap(), hasBars ? ImGui::GetCursorScreenPos().y : gap()),
      max = screen - ImVec2(gap(), hasBars ? std::round(px(28)) : gap());
  float statusTop = max.y + px(7);
  drawLesson(app, min, max);
  if (Run *run = app.run()) {
    drawParts(app, *run, min, max);
  } else {
    ImGui::SetCursorScreenPos(min);
    if (beginPadded("start", max - min))
      drawStartPage(app);
    ImGui::EndChild();
  }
  if (hasBars) {
    ImGui::SetCursorScreenPos({gap() + px(8), statusTop});
    drawStatusBar(app);
  }
  probeSelection(app);
  for (const Overlay &overlay : Registered<Overlay>::all())
    overlay.draw(app);
  auto &keyboard = app.state<Keyboard>();
  keyboard.popupOpen = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  keyboard.typing = ImGui::GetIO().WantTextInput;
  ImGui::End();
}

} // namespace tilescope::gui
