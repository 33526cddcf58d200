#pragma once

#include "core/protocol/requests/TrafficRequest.h"
#include "core/session/queries/Lessons.h"
#include "viz/course/Exhibit.h"

namespace tilescope {

/// Asks a run for what the window shows on a lesson's page, and waits for it. An error has the
/// place in the lesson's file.
struct PaneExhibits {
  Run &run;
  const LessonPage &page;
  const StagedPage &staged;
  /// Why no code may run, or empty. It then stands in the place of what would have been measured.
  std::string whyUnrun;

  /// The timeline, the IR and the pane, as far as the page shows them.
  llvm::Expected<viz::Exhibits> all() const;
  /// The smallest case of what a check finds.
  llvm::Expected<viz::Exhibits> reduction() const;

private:
  viz::StepsExhibit steps() const;
  viz::CodeExhibit ir() const;
  llvm::Expected<viz::Exhibits> pane() const;
  llvm::Expected<viz::Exhibits> figure() const;
  llvm::Expected<viz::Exhibits> traffic() const;
  llvm::Expected<viz::Exhibits> film(const TrafficRequest &request, const StepTraffic &own) const;
  llvm::Expected<viz::Exhibits> results() const;
  llvm::Expected<viz::Exhibits> speed() const;
  viz::Exhibits race() const;
};

} // namespace tilescope
