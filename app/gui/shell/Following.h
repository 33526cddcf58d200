#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// Keeps the selection on its op when the step or the run changes. The diff gives a place at once,
/// and lineage corrects it when its answer comes. Call it at the start of each frame.
void followSelection(App &app, Run &run);

/// Goes to `step`, and selects what became there of the op on a line of the user's file.
void selectSourceLine(App &app, Run &run, uint32_t line, const StepRef &step);

/// The step that the selected one is compared with, if any.
std::optional<StepRef> comparedStep(const Selection &selection);

} // namespace tilescope::gui
