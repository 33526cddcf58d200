#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

/// What `App::open` and `App::openBeside` do between frames.
llvm::Error openNow(App &app, OpenOptions options, bool beside);
/// The command line's settings, with the file left to choose its pipeline.
OpenOptions defaultOptions(App &app, const std::string &path);
/// Opens an input with those, or plays a lesson.
void openPath(App &app, const std::string &path);
/// Options that open the same input again, even if it came from stdin.
OpenOptions currentOptions(const Run &run);

/// Reloads the current run once its input, a script or a plugin has changed and has stopped
/// changing. Call it a few times a second.
void watchFile(App &app);

/// The file's name without its folder.
std::string fileNameOf(const Run &run);
/// The pipeline as the user chose it.
std::string pipelineNameOf(const Run &run);

} // namespace tilescope::gui
