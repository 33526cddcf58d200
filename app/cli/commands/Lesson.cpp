#include "app/cli/Command.h"
#include "app/cli/Terminal.h"
#include "app/gui/MainLoop.h"
#include "core/session/Session.h"
#include "core/session/queries/Goals.h"
#include "core/session/queries/Lessons.h"
#include "core/session/queries/TrafficQueries.h"
#include "viz/lesson/PagePicture.h"

namespace tilescope {
namespace {

struct PageReport {
  std::string title;
  uint32_t line = 0;
  /// Empty for a page that fits.
  std::string problem;
  TILESCOPE_FIELDS(title, line, problem)
};

struct LessonReport {
  std::string name, title, summary;
  std::vector<PageReport> pages;
  TILESCOPE_FIELDS(name, title, summary, pages)
};

llvm::Error checkFigure(const LessonPage &page, const StagedPage &staged) {
  if (staged.figures.empty())
    return llvm::Error::success();
  llvm::Expected<std::unique_ptr<viz::Picture>> picture = viz::makePicture(staged.figures.front());
  if (!picture)
    return page.blame("figure", picture.takeError());
  viz::Viewer viewer(std::move(*picture));
  return viz::setUpPage(viewer, page);
}

llvm::Error checkTurn(Run &run, const LessonPage &page, const StepRef &step) {
  llvm::Expected<std::vector<CacheLevel>> caches = readCaches(page.caches);
  if (!caches)
    return page.blame("cache", caches.takeError());
  llvm::Expected<StepTraffic> traffic = run.answerTo(trafficRequest(run, {}, step, *caches));
  return traffic ? shotOfPage(page, *traffic).takeError() : page.blame("turn", traffic.takeError());
}

llvm::Error checkContenders(const LessonPage &page) {
  Session session;
  for (const Contender &contender : page.race) {
    OpenOptions options = optionsOf(page);
    options.pipeline = contender.pipeline;
    if (llvm::Error error = session.open(options))
      return page.blame("time", std::move(error));
    Run &run = *session.run();
    run.waitUntil([&] { return run.feed().done(); });
    if (std::optional<std::string> refusal = run.feed().refusal())
      return page.blame("time", llvm::createStringError(*refusal));
  }
  return llvm::Error::success();
}

GoalReport awaitGoals(Run &run, const LessonPage &page) {
  std::optional<GoalReport> report;
  run.waitUntil([&] { return (report = judgeGoals(run, page)).has_value(); });
  return *report;
}

/// An exercise has to be open at first, and its solution has to solve it.
llvm::Error checkGoals(Session &session, const LessonPage &page, const GoalTask &task) {
  if (awaitGoals(*session.run(), page).met())
    return page.blame("goal", makeError("the goals hold before the reader has done anything"));
  if (task.solution.empty())
    return llvm::Error::success();
  llvm::Expected<std::string> solution = solutionOf(task, *session.run());
  if (llvm::Error error = solution ? session.open(attemptOptions(task, *session.run(), *solution))
                                   : solution.takeError())
    return page.blame("solution", std::move(error));
  for (const GoalReport::Row &row : awaitGoals(*session.run(), page).rows)
    if (!row.met)
      return page.blame("solution", makeError("the solution misses '{0}'{1}{2}", row.goal,
                                              row.found.empty() ? "" : ": ", row.found));
  return llvm::Error::success();
}

class LessonCommand : public Command {
  void declare(Flags &flags) override {
    flags.option(
        "LESSON", name,
        "A .lesson file, or a bundled one's name. Without it, the bundled ones are listed");
    flags.flag("--run", runs, "Also run the samples, to try each turn, goal and solution");
    flags.flag("--json", json, "Print JSON");
  }

  llvm::Error checkPage(const LessonPage &page) {
    if (llvm::Error error = gui::checkWindowNames(page))
      return error;
    if (llvm::Error error = session.open(optionsOf(page)))
      return page.blame("sample", std::move(error));
    llvm::Expected<StagedPage> staged = stager.await(*session.run(), page);
    if (llvm::Error error = staged ? checkFigure(page, *staged) : staged.takeError())
      return error;
    if (llvm::Error error = checkContenders(page))
      return error;
    if (runs && page.turn)
      if (llvm::Error error = checkTurn(*session.run(), page, staged->selection.step))
        return error;
    const GoalTask *task = page.exercise ? std::get_if<GoalTask>(&page.exercise->task) : nullptr;
    return runs && task ? checkGoals(session, page, *task) : llvm::Error::success();
  }

  llvm::Expected<ExitStatus> list() const {
    std::vector<LessonReport> lessons;
    for (const std::string &path : bundledFiles(".lesson")) {
      llvm::Expected<Lesson> lesson = readLesson(path);
      if (!lesson)
        return lesson.takeError();
      lessons.push_back({lessonName(path), lesson->title, lesson->summary});
      if (!json)
        llvm::outs() << formatText("{0,-11} {1}{2} {3}\n", lessonName(path), lesson->title,
                                   lesson->title.ends_with('?') ? "" : ".", lesson->summary);
    }
    if (json)
      printJson(llvm::json::Object{{"lessons", toJson(lessons)}});
    return ExitStatus::Clean;
  }

  llvm::Expected<ExitStatus> execute() override {
    if (name.empty())
      return list();
    llvm::Expected<Lesson> lesson = findLesson(name);
    if (!lesson)
      return lesson.takeError();
    if (!lesson->next.empty())
      if (llvm::Error error = readLesson(lesson->next).takeError())
        return error;
    LessonReport report{lessonName(lesson->path), lesson->title, lesson->summary};
    bool allFit = true;
    for (const LessonPage &page : lesson->pages) {
      std::string problem = llvm::toString(checkPage(page));
      allFit &= problem.empty();
      report.pages.push_back({page.title, page.line, problem});
      if (!json)
        llvm::outs() << formatText("{0,3}  {1}\n", report.pages.size(), page.title);
      if (!json && !problem.empty())
        printError(problem);
    }
    if (json)
      printJson(toJson(report));
    return allFit ? ExitStatus::Clean : ExitStatus::BadInput;
  }

  std::string name;
  bool runs = false, json = false;
  Session session;
  PageStager stager;
};

CommandRegistration<LessonCommand> registration("lesson",
                                                "List the lessons, or check the pages of one");

} // namespace
} // namespace tilescope
