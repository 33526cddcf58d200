// Two views of the table of commands: the palette and the list of shortcuts.
#include "app/gui/shell/Commands.h"
#include "app/gui/widgets/QuickPick.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

void openPalette(App &app) {
  std::vector<Picker::Item> items;
  std::vector<std::string> ids;
  for (const Command &command : allCommands())
    if (isEnabled(app, command) && command.id != "help.palette") {
      items.push_back({command.title, command.menu, llvm::join(chordsOf(command), "   ")});
      ids.push_back(command.id);
    }
  quickPick(app, "Commands", std::move(items), [&app, ids](size_t at) { app.execute(ids[at]); });
}

struct ShortcutList {
  bool open = false;
};

void drawShortcuts(llvm::StringRef menu) {
  bool headed = false;
  for (const Command &command : allCommands()) {
    if (command.menu != menu || command.shortcuts.empty())
      continue;
    if (!std::exchange(headed, true))
      label(menu.empty() ? "In the IR" : menu, theme().accent, Font::Strong);
    ImVec2 right = ImGui::GetCursorScreenPos() +
                   ImVec2(ImGui::GetContentRegionAvail().x - px(8), fontSize(Font::Text) / 2);
    std::vector<std::string> chords = chordsOf(command);
    for (const std::string &chord : llvm::reverse(chords))
      right.x -= paintBadge(right, chord, Tone::Neutral) + px(4);
    ImVec2 at = ImGui::GetCursorScreenPos();
    paintText(at, command.title, theme().text, Font::Text, right.x - at.x);
    ImGui::Dummy({1, fontSize(Font::Text)});
    probe("shortcut " + command.id, command.shortcuts);
  }
  ImGui::Dummy(px(0, 6));
}

void drawShortcutList(App &app) {
  bool &open = app.state<ShortcutList>().open;
  if (!beginDialog("Keyboard shortcuts", open, {1120, 720}))
    return;
  alignRight(buttonWidth("Close"));
  open &= !button("Close") && (ImGui::IsWindowAppearing() || !keyPressed("F1"));
  paragraph("Arrow keys work in the part that has the keyboard, and F6 moves it on. Among buttons, "
            "the arrows move and Space presses.",
            theme().muted);
  const std::vector<llvm::StringRef> columns[] = {
      {"Go", "Run"}, {"", "Help"}, {"File", "Pipeline", "View"}};
  if (ImGui::BeginTable("shortcuts", 3)) {
    for (const std::vector<llvm::StringRef> &menus : columns) {
      ImGui::TableNextColumn();
      llvm::for_each(menus, drawShortcuts);
    }
    ImGui::EndTable();
  }
  endDialog();
}

Registered<Overlay> overlay({drawShortcutList});

Commands commands{{.id = "help.palette",
                   .menu = "Help",
                   .title = "All commands…",
                   .shortcuts = "Ctrl+P",
                   .run = openPalette,
                   .enabled = always,
                   .order = 100},
                  {.id = "help.shortcuts",
                   .menu = "Help",
                   .title = "Keyboard shortcuts",
                   .shortcuts = "F1",
                   .run = [](App &app) { app.state<ShortcutList>().open = true; },
                   .enabled = always,
                   .order = 110}};

} // namespace
} // namespace tilescope::gui
