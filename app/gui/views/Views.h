// The parts of the window that are always there. Each fills the child window that it is drawn in.
#pragma once

#include "app/gui/Extensions.h"
#include "core/session/queries/ProblemFinder.h"

namespace tilescope::gui {

class CodeView;

void drawTimeline(App &app, Run &run);
void drawIr(App &app, Run &run);
/// What the selected step is and does, and what went wrong in it. It takes the height it needs.
void drawStepHeader(App &app, Run &run);
void drawProblems(App &app);
/// The height that shows its rows, within reason, and some of their details.
float problemsHeightNeeded(App &app);
void drawStartPage(App &app);
/// The top bar's choice of pipeline.
void drawPipelineMenu(App &app, Run &run, float maxWidth);
bool canChangePipeline(App &app);

CodeView &irView(App &app);
/// Makes what the user chose in `code` the selection, if that is the IR view.
void takeSelection(App &app, const CodeView &code);

/// This frame's rows, the most severe first.
struct Problems {
  std::vector<Problem> rows;
};
void collectProblems(App &app, Run &run);

} // namespace tilescope::gui
