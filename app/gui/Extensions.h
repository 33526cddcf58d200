// The tables to which a feature adds itself from its own file:
//
//     static Registered<Pane> pane({.id = "why", .title = "Why", .order = 30, .draw = drawWhy});
//     static Registered<Command> check({.id = "run.check", .menu = "Run", .title = "Check",
//                                       .shortcuts = "F7", .run = startCheck, .inToolbar = true});
#pragma once

#include "app/gui/App.h"
#include "app/gui/Theme.h"
#include "core/base/Registered.h"

#include "llvm/Support/JSON.h"

namespace tilescope::gui {

/// A tab on the right. Layout is 10, Graph 20, Why 30, Results 40 and Assembly 50.
struct Pane {
  /// As `--view` takes it.
  std::string id;
  std::string title;
  int order = 100;
  /// Fills a padded child window that scrolls. It is called only while the pane is on screen, once
  /// a frame. Another pane may stand beside it.
  std::function<void(App &)> draw;
  /// One sentence for the tab's tooltip.
  std::string help;
  /// Absent for a tab that is always there.
  std::function<bool(App &)> visible;
  /// Whether it takes the place of the timeline and the IR as well.
  bool wide = false;
};

/// The `enabled` of a command that needs no open run.
inline bool always(App &) { return true; }

/// An entry of the one table behind the menus, the shortcuts, the palette and the toolbar.
struct Command {
  std::string id;
  /// File, Pipeline, Go, View, Run or Help; empty for none.
  std::string menu;
  std::string title;
  /// Chords with spaces between: `Ctrl+Shift+R F5`. `timeline:Down` and `code:Enter` hold only
  /// while that part has the keyboard.
  std::string shortcuts;
  /// Called between frames.
  std::function<void(App &)> run;
  /// Absent for a command that is enabled whenever a run is open.
  std::function<bool(App &)> enabled;
  /// Present for a command that shows a tick.
  std::function<bool(App &)> checked;
  /// Its place in a menu. A line is drawn where the hundreds differ.
  int order = 500;
  bool inToolbar = false;
  /// Whether the IR view's context menu has it. The clicked line is selected by then.
  bool inContextMenu = false;
};

/// Registers several: `static Commands commands{{.id = ...}, {.id = ...}};`
struct Commands {
  Commands(std::initializer_list<Command> commands) {
    Registered<Command>::all().insert(Registered<Command>::all().end(), commands);
  }
};

/// Menu items of the IR view's context menu that are not known in advance.
struct ContextMenuSection {
  std::function<void(App &)> draw;
};

/// Holds up quitting, opening, closing and reloading until the user agrees to lose some work.
struct Guard {
  /// What would be lost, as in "your edits to step 3", or empty.
  std::function<std::string(App &, const Leaving &)> unsaved;
  /// Drops what does not go with the runs. It may be absent.
  std::function<void(App &)> discard;
};

/// Something that outlasts the window: it goes into a saved trace, and into the desk that is
/// remembered for each file. Results go with their `Provenance`.
///
///     static Registered<Kept> kept({.key = "timings", .save = saveTimings, .restore =
///     takeTimings});
struct Kept {
  std::string key;
  /// What there is to keep of the current run, or null. It is called a few times a second.
  std::function<llvm::json::Value(App &)> save;
  /// Called between frames, once the run is the current one and has all its steps. The JSON may be
  /// old, damaged or someone else's: read it with `fromStored`, and run nothing that it names.
  std::function<void(App &, const llvm::json::Value &)> restore;
  /// False for what all runs of a file share. The desk restores that before any step has come.
  bool perRun = true;
  bool inTrace = true;
  int order = 100;
};

/// Drawn every frame above everything else, also on the start page: dialogs, and work that goes on
/// while its pane is hidden.
struct Overlay {
  std::function<void(App &)> draw;
};

} // namespace tilescope::gui
