#include "app/gui/shell/Commands.h"

#include "app/gui/shell/Panes.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {

const std::vector<Command> &allCommands() {
  static const std::vector<Command> sorted = [] {
    std::vector<Command> commands = Registered<Command>::all();
    llvm::append_range(commands, presetCommands());
    llvm::append_range(commands, paneCommands());
    std::ranges::sort(commands, {}, [](const Command &command) {
      return std::tuple(llvm::find(menuNames, command.menu), command.order, command.id);
    });
    return commands;
  }();
  return sorted;
}

const Command *findCommand(llvm::StringRef id) {
  auto found = std::ranges::find(allCommands(), id, &Command::id);
  return found == allCommands().end() ? nullptr : &*found;
}

bool isEnabled(App &app, const Command &command) {
  return command.enabled ? command.enabled(app) : app.run() != nullptr;
}

/// A shortcut's scope, which may be empty, and its chord.
static std::pair<llvm::StringRef, llvm::StringRef> splitScope(llvm::StringRef shortcut) {
  return shortcut.contains(':') ? shortcut.split(':') : std::pair(llvm::StringRef(), shortcut);
}

std::vector<std::string> chordsOf(const Command &command) {
  std::vector<std::string> chords;
  for (llvm::StringRef shortcut : llvm::split(command.shortcuts, ' '))
    if (std::string chord = splitScope(shortcut).second.str();
        !chord.empty() && !llvm::is_contained(chords, chord))
      chords.push_back(chord);
  return chords;
}

void drawMenuItem(App &app, const Command &command) {
  std::vector<std::string> chords = chordsOf(command);
  bool enabled = isEnabled(app, command);
  if (ImGui::MenuItem(command.title.c_str(), chords.empty() ? nullptr : chords.front().c_str(),
                      enabled && command.checked && command.checked(app), enabled))
    app.execute(command.id);
  probe(command.title, command.title);
}

static bool editsText(llvm::StringRef chord) {
  llvm::StringRef key = chord.substr(chord.rfind('+') + 1);
  if (key.size() > 1)
    return key.front() != 'F';
  return !chord.starts_with("Ctrl+") || llvm::StringRef("ACVXYZ").contains(key);
}

bool runShortcut(App &app, llvm::StringRef chord, llvm::StringRef scope, bool typing) {
  if (typing && editsText(chord))
    return false;
  for (const Command &command : allCommands())
    for (llvm::StringRef shortcut : llvm::split(command.shortcuts, ' '))
      if (auto [where, keys] = splitScope(shortcut);
          keys == chord && (where.empty() || where == scope) && isEnabled(app, command)) {
        command.run(app);
        return true;
      }
  return false;
}

} // namespace tilescope::gui
