// The tabs on the right: one pane, or two side by side or one above the other.
#pragma once

#include "app/gui/shell/Shell.h"

namespace tilescope::gui {

struct Arrangement {
  /// The id of the pane beside or below `App::pane`, or empty.
  std::string second;
  bool stacked = false;
  /// The first pane's share of the room that the two have.
  double share = 0.5;
  /// The part that fills the window, and whether the other pane does so with it.
  std::optional<Part> filling;
  bool bothFill = false;
  /// `App::pane` as it was last drawn.
  std::string first;
};

/// The first pane and the second. Either may be null.
std::array<const Pane *, 2> shownPanes(App &app);
/// Takes in an assignment to `App::pane`, so that the pane that was asked for is in sight.
void settlePanes(App &app);
/// Fills the window that it is drawn in with the tabs and the pane of `Pane` or `SecondPane`.
void drawPane(App &app, Part part);

/// Shows a pane as the second one.
void showSecond(App &app, std::string id, bool stacked);
/// The button that lets `part` fill the window, and brings the others back.
void drawFillButton(App &app, Part part);

/// One for each pane, which brings it up.
std::vector<Command> paneCommands();

} // namespace tilescope::gui
