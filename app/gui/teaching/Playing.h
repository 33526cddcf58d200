// What the parts of the lesson player share.
#pragma once

#include "app/gui/shell/Panes.h"
#include "app/gui/shell/Settings.h"
#include "core/session/queries/Goals.h"
#include "core/session/queries/Lessons.h"

#include "llvm/Support/Chrono.h"

namespace tilescope::gui {

/// What the reader has done about one exercise. It lasts as long as the lesson plays.
struct Answering {
  /// Their number, pipeline or IR. Absent until there is something to start from.
  std::optional<std::string> typed;
  std::optional<Feedback> feedback;
  std::optional<GoalReport> report;
};

/// What lasts until the page is turned.
struct Visit {
  std::optional<StagedPage> staged;
  /// The run that the page was put on screen for, or failed to be; 0 before that.
  uint64_t run = 0;
  /// What the page names that does not exist.
  std::string problem;
  /// The run of the reader's latest try at a goal, or 0, and how far that has come.
  uint64_t attempt = 0;
  bool attemptShown = false, editing = false;
};

struct Playing {
  const LessonPage &page() const { return lesson.pages[position]; }
  bool onLastPage() const { return position + 1 == lesson.pages.size(); }

  Lesson lesson;
  /// The title of the lesson that follows, or empty.
  std::string nextTitle;
  size_t position = 0;
  Visit visit;
  /// By page.
  std::map<size_t, Answering> answers;
  /// Whether pages may start their commands: the lesson is bundled, or the reader has started one.
  bool trusted = false;
  /// The command that a page has started, and the run that holds its results.
  std::pair<std::string, uint64_t> started;
  /// Grows with each turn and reload.
  int turns = 0;
  PageStager stager;

  /// The file's time and size when it was read, and when it was last looked at.
  std::pair<llvm::sys::TimePoint<>, uint64_t> asRead, lastSeen;
  /// Why the file as it is now does not load.
  std::string fileProblem;
};

struct Player {
  std::optional<Playing> playing;
  bool presenting = false;
  /// How the window was before the lesson.
  Settings settings;
  Arrangement arrangement;
};

/// Null unless a lesson is playing.
Playing *playing(App &app);

/// The command that a page is incomplete without, or empty.
std::string startOf(const LessonPage &page);
/// Runs it, at the reader's wish. From then on the lesson's pages start theirs by themselves.
void startByHand(App &app);
/// Puts the page on screen as soon as it can. It ends the lesson if its sample has been closed.
void followPage(App &app);

/// The question, a way to answer, and the verdict, with text of that size.
void drawExercise(App &app, Playing &lesson, float textSize);

} // namespace tilescope::gui
