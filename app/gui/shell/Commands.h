// Reads the table of commands.
#pragma once

#include "app/gui/Extensions.h"

namespace tilescope::gui {

inline constexpr const char *menuNames[] = {"File", "Pipeline", "Go", "View", "Run", "Help"};

/// In the order of the menus.
const std::vector<Command> &allCommands();
/// One for each preset. They cannot register themselves, since targets may do so after them.
std::vector<Command> presetCommands();
/// Null where there is none.
const Command *findCommand(llvm::StringRef id);
bool isEnabled(App &app, const Command &command);
/// Its chords, without where they hold.
std::vector<std::string> chordsOf(const Command &command);
void drawMenuItem(App &app, const Command &command);

/// Runs the command whose shortcut is `chord`, if one holds in `scope`. While `typing`, keys that
/// edit text are left alone.
bool runShortcut(App &app, llvm::StringRef chord, llvm::StringRef scope, bool typing);

} // namespace tilescope::gui
