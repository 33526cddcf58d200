// The desk: an input opens as it was left, and a trace as it was saved. Features add to both with a
// `Kept`.
#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// As `openNow`, with what is remembered of the input. Where `given` chooses a pipeline or the
/// like, that holds, and the runs come back only if one of them was opened just so.
llvm::Error openWithDesk(App &app, const OpenOptions &given);
/// Whether the current run's input had a desk when it was opened.
bool wasRemembered(App &app);
/// Whether what the window holds of an input is written to a desk.
bool isRemembered(App &app, const std::string &path);

/// Writes the current input's desk, if it has changed.
void keepDesk(App &app);
/// From now on no desk is read or written.
void forgoDesks(App &app);
/// The first input does not get back what is kept under `key`, since a flag says otherwise.
void overrideKept(App &app, std::string key);

/// The current run's trace with all that features keep.
Trace traceToSave(App &app);

} // namespace tilescope::gui
