// What the rest of the window may ask of the Source pane, and add to it.
#pragma once

#include "app/gui/Extensions.h"
#include "app/gui/widgets/CodeView.h"

namespace tilescope::gui {

/// Brings up the Source pane at a line, and selects what the selected step has made of it. `file`
/// is as a location or a message names it; empty is the input.
void showSourceLine(App &app, uint32_t line, llvm::StringRef file = {});

/// The selected step's printed lines that stem from the line chosen in the Source pane, ascending.
/// There are none while that pane is out of sight.
std::vector<uint32_t> linesFromChosenSource(App &app);

/// The selected value as the IR view spells it. The selection has the printer's name.
std::string shownValue(App &app);
/// Lines from `code`, below the definitions of the user's aliases that they need.
std::string withUsedAliases(App &app, const CodeView &code, llvm::StringRef lines);

/// Puts figures beside lines. Add one as `Registered<Annotator>`. Each hook is called every frame,
/// may be absent, and returns null or notes that last through the frame. The first that has any is
/// shown.
struct Annotator {
  /// By printed line of the selected step.
  std::function<const GutterNotes *(App &)> ofIr;
  /// By line of the file in the Source pane, which is given as locations name it.
  std::function<const GutterNotes *(App &, llvm::StringRef file)> ofSource;
};

} // namespace tilescope::gui
