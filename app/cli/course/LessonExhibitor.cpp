#include "app/cli/course/LessonExhibitor.h"

#include "app/cli/course/PaneExhibits.h"
#include "app/gui/MainLoop.h"
#include "core/session/queries/Goals.h"

#include "llvm/Support/Path.h"

namespace tilescope {

using viz::CodeExhibit, viz::NoteExhibit;

llvm::Expected<Run &> LessonExhibitor::open(const OpenOptions &options) {
  // Pages on one run share its answers, such as a check's.
  const Run *current = session.run();
  bool isOpen = current && !options.text && !current->options().text &&
                current->options().path == options.path &&
                current->options().pipeline == options.pipeline;
  if (llvm::Error error = isOpen ? llvm::Error::success() : session.open(options))
    return error;
  Run &run = *session.run();
  run.watchWaits(progressLine);
  run.waitUntil([&] { return run.feed().done(); });
  llvm::append_range(files, filesReadBy(run));
  return run;
}

/// The page as it is once the reader has changed its pipeline or its IR, where what it named may
/// be gone.
static LessonPage afterAttempt(LessonPage page, const GoalTask &task) {
  if (task.subject == GoalTask::Pipeline)
    page.step = "last";
  page.select = page.figure = "";
  page.quote = 0;
  page.zoom = 1;
  page.controls.clear();
  page.element.clear();
  page.settingLines.clear();
  return page;
}

llvm::Error LessonExhibitor::addGoals(const LessonPage &page, const GoalTask &task,
                                      viz::PageExhibits &exhibits) {
  const Run &own = *session.run();
  bool ofIr = task.subject == GoalTask::Ir;
  auto start = std::make_shared<Snapshot>(startingPoint(task, own));
  exhibits.start = {
      CodeExhibit{ofIr ? llvm::sys::path::filename(page.sample).str() : "The pipeline", start}};
  if (task.solution.empty())
    return llvm::Error::success();
  llvm::Expected<std::string> version = solutionOf(task, own);
  if (!version)
    return page.blame("solution", version.takeError());
  llvm::Expected<Run &> run = open(attemptOptions(task, own, *version));
  if (!run)
    return page.blame("solution", run.takeError());
  exhibits.solution = {
      CodeExhibit{"A solution", std::make_shared<Snapshot>(*version), ofIr ? start : nullptr}};

  std::string whyUnrun = permission.refusal(run->trace());
  if (!whyUnrun.empty()) {
    exhibits.solution.emplace_back(NoteExhibit{Tone::Warning, whyUnrun});
    return llvm::Error::success();
  }
  std::optional<GoalReport> report;
  run->waitUntil([&] { return (report = judgeGoals(*run, page)).has_value(); });
  for (const GoalReport::Row &row : report->rows) {
    std::string found = row.found.empty() ? "" : ": " + row.found;
    if (!row.met)
      return page.blame("solution", makeError("the solution misses '{0}'{1}", row.goal, found));
    exhibits.solution.emplace_back(NoteExhibit{Tone::Good, "✓ " + row.goal + found});
  }
  LessonPage after = afterAttempt(page, task);
  llvm::Expected<StagedPage> staged = PageStager().await(*run, after);
  llvm::Expected<viz::Exhibits> shown =
      staged ? PaneExhibits{*run, after, *staged, whyUnrun}.all() : staged.takeError();
  if (!shown)
    return shown.takeError();
  llvm::append_range(exhibits.solution, *shown);
  return llvm::Error::success();
}

llvm::Expected<viz::PageExhibits> LessonExhibitor::exhibit(const LessonPage &page) {
  if (llvm::Error error = gui::checkWindowNames(page))
    return error;
  llvm::Expected<Run &> run = open(optionsOf(page, defaults));
  if (!run)
    return page.blame("sample", run.takeError());
  llvm::Expected<StagedPage> staged = PageStager().await(*run, page);
  if (!staged)
    return staged.takeError();
  PaneExhibits panes{*run, page, *staged, permission.refusal(run->trace())};
  viz::PageExhibits exhibits;
  if (llvm::Error error = panes.all().moveInto(exhibits.shown))
    return error;
  if (page.offer == "run.reduce") {
    exhibits.offerLabel = "Reduce";
    if (llvm::Error error = panes.reduction().moveInto(exhibits.offered))
      return error;
  } else if (!page.offer.empty()) {
    exhibits.shown.emplace_back(NoteExhibit{
        Tone::Neutral,
        formatText("In Tilescope this page has a button for the command {0}.", page.offer)});
  }
  if (const auto *task = page.exercise ? std::get_if<GoalTask>(&page.exercise->task) : nullptr)
    if (llvm::Error error = addGoals(page, *task, exhibits))
      return error;
  return exhibits;
}

llvm::Expected<viz::ExhibitedLesson> LessonExhibitor::exhibit(Lesson lesson) {
  files.push_back(lesson.path);
  // Without its folder: the page goes to other people.
  viz::ExhibitedLesson shown{.name = isBundled(lesson)
                                         ? lessonName(lesson.path)
                                         : llvm::sys::path::filename(lesson.path).str()};
  for (const LessonPage &page : lesson.pages)
    if (llvm::Error error = exhibit(page).moveInto(shown.pages.emplace_back()))
      return error;
  shown.lesson = std::move(lesson);
  return shown;
}

} // namespace tilescope
