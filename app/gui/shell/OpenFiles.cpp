#include "app/gui/shell/OpenFiles.h"

#include "app/gui/results/ExecutionState.h"

namespace tilescope::gui {

InputFiles openFiles(App &app) {
  InputFiles files;
  for (const std::unique_ptr<Run> &run : app.session.allRuns())
    llvm::append_range(files,
                       filesReadBy(*run, app.state<ExecutionState>().settings(app).execution));
  return files;
}

} // namespace tilescope::gui
