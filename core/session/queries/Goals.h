// Judges an exercise in which the reader changes the pipeline or the IR.
#pragma once

#include "core/session/Run.h"
#include "core/text/lesson/Lesson.h"

namespace tilescope {

/// What the reader starts from: the page's pipeline, or the text of its sample. `run` is the
/// page's.
std::string startingPoint(const GoalTask &task, const Run &run);
/// The same with the task's solution applied.
llvm::Expected<std::string> solutionOf(const GoalTask &task, const Run &run);
/// Opens the reader's version of that. `run` is the page's, or an earlier attempt.
OpenOptions attemptOptions(const GoalTask &task, const Run &run, const std::string &version);

struct GoalReport {
  struct Row {
    std::string goal;
    bool met = false;
    /// What was found instead, or the count; it may be empty.
    std::string found;
  };
  /// One for each goal, or a single one that says why the pipeline did not get to its end.
  std::vector<Row> rows;

  bool met() const {
    return llvm::all_of(rows, [](const Row &row) { return row.met; });
  }
};

/// Holds the last step of `attempt` to the goals of the page's exercise, which runs it. Gives
/// nothing until the workers have answered, so ask again after each poll.
std::optional<GoalReport> judgeGoals(Run &attempt, const LessonPage &page);

} // namespace tilescope
