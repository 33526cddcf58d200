// The window as a whole: its bars, its parts and its keyboard.
#pragma once

#include "app/gui/Extensions.h"

namespace tilescope::gui {

enum class Part : uint8_t { Timeline, Code, Pane, SecondPane, Problems };

/// The space between two parts.
float gap();
constexpr ImGuiWindowFlags withoutScrolling =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

/// Where keys go.
struct Keyboard {
  Part part = Part::Timeline;
  /// Whether `part` was chosen by key, and has yet to be given ImGui's focus.
  bool moved = false;
  bool showsFocus = false;
  /// As of the last frame.
  bool popupOpen = false, typing = false;
};

/// Runs the command of a chord. Returns whether there was one.
bool takeChord(App &app, llvm::StringRef chord);
/// One whole frame.
void drawShell(App &app);

/// In the order of their tabs.
const std::vector<Pane> &allPanes();

/// Fills ImGui's menu bar.
void drawTopBar(App &app);
void drawStatusBar(App &app);

} // namespace tilescope::gui
