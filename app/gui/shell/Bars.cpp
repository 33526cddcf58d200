// The bars above and below the parts.
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/shell/Shell.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/QuickPick.h"
#include "core/model/Machine.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/LoadFailure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cmath>

namespace tilescope::gui {
namespace {

void drawLogo() {
  ImVec2 at = ImGui::GetWindowPos() + px(14, 12);
  for (int tile = 0; tile < 4; ++tile) {
    ImVec2 corner = at + px(tile & 1 ? 9 : 0, tile & 2 ? 9 : 0);
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + px(7, 7),
                                              faded(theme().accent, tile == 1 ? 1 : 0.4F), px(2));
  }
  ImGui::SetCursorPosX(px(38));
}

void drawMenu(App &app, const char *name) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(10, 9));
  bool open = ImGui::BeginMenu(name);
  if (!open)
    probe(std::string("menu ") + name, name);
  const Command *last = nullptr;
  for (const Command &command : allCommands())
    if (open && command.menu == name) {
      if (last && last->order / 100 != command.order / 100)
        ImGui::Separator();
      drawMenuItem(app, *(last = &command));
    }
  if (open)
    ImGui::EndMenu();
  ImGui::PopStyleVar();
}

std::string titleOf(const Run &run) {
  bool edited =
      run.options().text && run.options().path != "-" && !run.options().path.starts_with('<');
  return fileNameOf(run) + (edited ? " (edited)" : "");
}

void switchTo(App &app, size_t index) {
  app.later([&app, index] { app.session.switchTo(index); });
}

void drawRunSwitcher(App &app, Run &current, float maxWidth) {
  llvm::ArrayRef<std::unique_ptr<Run>> runs = app.session.allRuns();
  if (runs.size() == 1) {
    ImVec2 at = ImGui::GetCursorScreenPos() + px(0, 5);
    ImGui::Dummy({paintText(at, titleOf(current), theme().text, Font::Strong, maxWidth), px(26)});
    probe("file", titleOf(current));
    tooltip(current.options().path);
    return;
  }
  std::string shown = formatText("Run {0} of {1}: {2}", app.session.currentIndex() + 1, runs.size(),
                                 titleOf(current));
  if (!dropDown("file", shown, maxWidth))
    return;
  for (auto [index, run] : llvm::enumerate(runs)) {
    ImGui::Dummy(px(420, 0));
    if (listRow(formatText("run {0}", index + 1), run.get() == &current, px(44))) {
      switchTo(app, index);
      ImGui::CloseCurrentPopup();
    }
    ImVec2 at = ImGui::GetItemRectMin() + px(10, 5);
    paintText(at, formatText("{0}   {1}", index + 1, titleOf(*run)), theme().text, Font::Text,
              px(400));
    paintText(at + px(0, 19), pipelineNameOf(*run), theme().muted, Font::Small, px(400));
  }
  ImGui::EndPopup();
}

void drawToolbar(App &app, float top) {
  bool first = true;
  for (const Command &command : allCommands())
    if (command.inToolbar) {
      ImGui::SetCursorPosY(top);
      bool primary = command.menu == "Run" && std::exchange(first, false);
      if (button(command.title, primary ? Look::Primary : Look::Normal, isEnabled(app, command)))
        app.execute(command.id);
      tooltip(llvm::join(chordsOf(command), ", "));
    }
}

/// The CPU, and those of its features that the presets look for.
std::string describeHost() {
  std::string text = Machine::host().name, separator = ": ";
  for (const TargetDescriptor &target : Registered<TargetDescriptor>::all())
    for (const CpuFeature &feature : target.cpuFeatures)
      if (Machine::host().has(feature.name))
        text += std::exchange(separator, ", ") + feature.label;
  return text;
}

void pickRecent(App &app) {
  std::vector<std::string> paths = app.state<Settings>().recent;
  std::vector<Picker::Item> items;
  items.reserve(paths.size());
  for (const std::string &path : paths)
    items.push_back(
        {llvm::sys::path::filename(path).str(), llvm::sys::path::parent_path(path).str()});
  quickPick(app, "Open recent", std::move(items),
            [&app, paths](size_t at) { openPath(app, paths[at]); });
}

Commands commands{{.id = "file.recent",
                   .menu = "File",
                   .title = "Open recent…",
                   .shortcuts = "Ctrl+Shift+O",
                   .run = pickRecent,
                   .enabled = [](App &app) { return !app.state<Settings>().recent.empty(); },
                   .order = 110},
                  {.id = "go.nextRun",
                   .menu = "Go",
                   .title = "Next run",
                   .shortcuts = "Ctrl+PageDown",
                   .run =
                       [](App &app) {
                         switchTo(app,
                                  (app.session.currentIndex() + 1) % app.session.allRuns().size());
                       },
                   .enabled = [](App &app) { return app.session.allRuns().size() > 1; },
                   .order = 800}};

} // namespace

void drawTopBar(App &app) {
  drawLogo();
  for (const char *name : menuNames)
    drawMenu(app, name);
  if (Run *run = app.run()) {
    float top = std::round(px(7)), share = ImGui::GetContentRegionAvail().x * 0.28F;
    ImGui::SetCursorPos({ImGui::GetCursorPosX() + px(24), top});
    ImGui::PushStyleColor(ImGuiCol_Button, theme().dark ? theme().raised : theme().panel);
    drawRunSwitcher(app, *run, share);
    ImGui::SetCursorPos({ImGui::GetCursorPosX() + px(4), top});
    drawPipelineMenu(app, *run, share);
    drawToolbar(app, top);
    ImGui::PopStyleColor();
  }
  if (float width = buttonWidth("Commands   Ctrl+P"); ImGui::GetContentRegionAvail().x > width) {
    ImGui::SetCursorPos({ImGui::GetWindowWidth() - width - px(6), px(7)});
    if (button("Commands   Ctrl+P", Look::Quiet))
      app.execute("help.palette");
  }
}

void drawStatusBar(App &app) {
  static const std::string host = describeHost();
  Run *run = app.run();
  ImVec2 at = ImGui::GetCursorScreenPos();
  const std::string &cpu = (run ? run->options() : app.defaults).target.cpu;
  std::string machine = (cpu == "native" ? "" : "Target " + cpu + "   ") + "Host " + host;
  if (run)
    machine = formatText("MLIR {0}   {1}", run->trace().mlir, machine);
  float right = ImGui::GetWindowWidth() - px(14) - textWidth(machine, Font::Small);
  paintText({right, at.y}, machine, theme().faint, Font::Small);

  std::optional<std::string> activity = run ? run->activity() : std::nullopt;
  std::string status = "F1 lists the shortcuts";
  if (activity) {
    paintSpinner(at + px(6, 7));
    at.x += px(20);
    status = *activity;
  } else if (run && !run->options().pipeline && !run->trace().choice.reason.empty() &&
             run->trace().choice.reason != readAsTextReason) {
    status = "Pipeline chosen " + run->trace().choice.reason;
  }
  ImGui::SetCursorScreenPos(at);
  ImGui::Dummy({paintText(at, status, theme().muted, Font::Small, right - at.x - px(80)), px(14)});
  probe("status", status);
  ImGui::SameLine();
  if (activity && link("Cancel all", Font::Small))
    run->cancel();
}

} // namespace tilescope::gui
