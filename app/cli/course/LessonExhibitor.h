#pragma once

#include "app/cli/ProgressLine.h"
#include "app/cli/RunPermission.h"
#include "core/session/InputFiles.h"
#include "core/session/Session.h"
#include "viz/course/Exhibit.h"

namespace tilescope {

/// Makes all that the web pages of lessons show, and waits for it.
class LessonExhibitor {
public:
  LessonExhibitor(OpenOptions defaults, RunPermission permission)
      : defaults(std::move(defaults)), permission(permission) {}

  /// A page that names what does not exist is an error, with its place in the lesson's file.
  llvm::Expected<viz::ExhibitedLesson> exhibit(Lesson lesson);
  /// The lessons so far, and all that their pages have read.
  const InputFiles &filesRead() const { return files; }

private:
  llvm::Expected<Run &> open(const OpenOptions &options);
  llvm::Expected<viz::PageExhibits> exhibit(const LessonPage &page);
  llvm::Error addGoals(const LessonPage &page, const GoalTask &task, viz::PageExhibits &exhibits);

  OpenOptions defaults;
  RunPermission permission;
  ProgressLine progressLine;
  Session session;
  InputFiles files;
};

} // namespace tilescope
