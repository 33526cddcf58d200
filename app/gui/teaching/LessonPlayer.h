// What the rest of the window knows of lessons.
#pragma once

#include "app/gui/App.h"
#include "app/gui/shell/Settings.h"

#include <imgui.h>

namespace tilescope::gui {

/// Shows a page of a lesson, counted from 1. `name` is a `.lesson` file or the name of a bundled
/// one. Call it between frames.
llvm::Error startLesson(App &app, const std::string &name, uint32_t page = 1);
/// Reloads the lesson once its file has changed. Call it a few times a second.
void watchLesson(App &app);

/// Draws the page, if a lesson is playing, and takes its room out of the rectangle.
void drawLesson(App &app, ImVec2 &min, ImVec2 &max);

bool isPlaying(App &app);
/// Whether the page and its picture are all that the screen shows.
bool isPresenting(App &app);
/// Whether the page asks for a click that the picture's hints would give away.
bool hidesHints(App &app);
/// The settings as the user left them, without what a page has changed.
Settings usersSettings(App &app);

} // namespace tilescope::gui
