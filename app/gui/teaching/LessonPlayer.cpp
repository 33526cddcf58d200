// Turns a lesson's pages, and puts the window into the state that each describes.
#include "app/gui/teaching/LessonPlayer.h"

#include "app/gui/MainLoop.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/teaching/Playing.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/QuickPick.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope::gui {
namespace {

std::pair<llvm::sys::TimePoint<>, uint64_t> stampOf(const std::string &path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status))
    return {};
  return {status.getLastModificationTime(), status.getSize()};
}

bool isOf(const Run &run, const LessonPage &page) {
  const OpenOptions &open = run.options();
  return !open.text && open.path == page.sample && open.pipeline == optionsOf(page).pipeline;
}

void endLesson(App &app) {
  auto &player = app.state<Player>();
  if (!player.playing)
    return;
  app.state<Settings>() = usersSettings(app);
  app.state<Arrangement>() = player.arrangement;
  player = {};
}

/// What a page led to, such as a repair, stands beside its run. It goes with the page.
void returnToRun(App &app, uint64_t own) {
  auto isOwn = [own](const std::unique_ptr<Run> &run) { return run->id() == own; };
  if (llvm::none_of(app.session.allRuns(), isOwn))
    return;
  if (app.run()->id() > own)
    app.session.close(app.session.currentIndex());
  auto runs = app.session.allRuns();
  app.session.switchTo(llvm::find_if(runs, isOwn) - runs.begin());
}

/// Makes the current run one of the page's sample that holds nothing which another page started.
llvm::Error openSample(App &app, Playing &lesson) {
  const LessonPage &page = lesson.page();
  auto [command, startedIn] = lesson.started;
  if (app.run() && isOf(*app.run(), page) &&
      (app.run()->id() != startedIn || command == startOf(page)))
    return llvm::Error::success();
  return page.blame("sample", openNow(app, optionsOf(page, app.defaults), false));
}

void arrange(App &app, const LessonPage &page) {
  auto &settings = app.state<Settings>();
  settings.names = page.names;
  settings.diffMode = page.diff ? DiffMode::Inline : DiffMode::After;
  app.pane = page.race.empty() ? page.pane : "race";
  auto &arrangement = app.state<Arrangement>() = {.first = app.pane};
  if (page.show == PageFrame::Ir && page.race.empty())
    arrangement.filling = Part::Code;
  else if (page.show != PageFrame::All || isPresenting(app))
    arrangement.filling = Part::Pane;
}

void turnTo(App &app, size_t position) {
  Playing &lesson = *playing(app);
  returnToRun(app, std::max(lesson.visit.run, lesson.visit.attempt));
  lesson.position = position;
  lesson.visit = {};
  ++lesson.turns;
  lesson.visit.problem = llvm::toString(openSample(app, lesson));
  arrange(app, lesson.page());
}

void runStart(App &app, Playing &lesson) {
  lesson.started = {startOf(lesson.page()), app.run()->id()};
  app.execute(lesson.started.first);
}

llvm::Error show(App &app, Playing &lesson, const StagedPage &staged) {
  const LessonPage &page = lesson.page();
  app.select(staged.selection.step, staged.selection.line);
  app.selection() = staged.selection;
  llvm::Error error = checkWindowNames(page);
  for (const PaneSetter &setter : Registered<PaneSetter>::all())
    error = llvm::joinErrors(std::move(error), setter.set(app, page, staged));
  if (!error && lesson.trusted && !startOf(page).empty())
    runStart(app, lesson);
  return error;
}

/// Called between frames, since the panes' states are replaced.
void stage(App &app) {
  Playing *lesson = playing(app);
  if (!lesson || !app.run() || !isOf(*app.run(), lesson->page()))
    return;
  Visit &visit = lesson->visit;
  llvm::Error error = lesson->stager.ask(*app.run(), lesson->page()).moveInto(visit.staged);
  if (!error && !visit.staged)
    return;
  visit.run = app.run()->id();
  visit.problem = llvm::toString(error ? std::move(error) : show(app, *lesson, *visit.staged));
}

void adopt(Playing &playing, Lesson lesson) {
  playing.nextTitle = playing.fileProblem = "";
  if (!lesson.next.empty()) {
    llvm::Expected<Lesson> next = readLesson(lesson.next);
    playing.nextTitle = next ? next->title : "";
    playing.fileProblem = llvm::toString(next.takeError());
  }
  playing.lesson = std::move(lesson);
}

void reload(App &app) {
  Playing *current = playing(app);
  if (!current)
    return;
  llvm::Expected<Lesson> lesson = readLesson(current->lesson.path);
  if (!lesson) {
    current->fileProblem = llvm::toString(lesson.takeError());
    return;
  }
  // Pages may have come or gone before this one.
  size_t position = std::min(current->position, lesson->pages.size() - 1);
  const std::string &title = current->page().title;
  if (auto same = std::ranges::find(lesson->pages, title, &LessonPage::title);
      same != lesson->pages.end() && lesson->pages[position].title != title)
    position = same - lesson->pages.begin();
  // What was typed stays with its exercise.
  std::map<size_t, Answering> kept;
  for (auto &[at, answering] : current->answers)
    for (auto [index, page] : llvm::enumerate(lesson->pages))
      if (page.exercise && page.title == current->lesson.pages[at].title)
        kept[index].typed = answering.typed;
  current->answers = std::move(kept);
  adopt(*current, std::move(*lesson));
  turnTo(app, position);
}

void turnBy(App &app, int pages) {
  app.unlessUnsaved([&app, pages] {
    Playing *lesson = playing(app);
    if (!lesson || (pages < 0 && lesson->position == 0))
      return;
    if (pages < 0 || !lesson->onLastPage())
      turnTo(app, lesson->position + pages);
    else if (!lesson->nextTitle.empty())
      app.report(startLesson(app, std::string(lesson->lesson.next)));
    else
      endLesson(app);
  });
}

void togglePresenting(App &app) {
  app.state<Player>().presenting ^= true;
  arrange(app, playing(app)->page());
}

void pickLesson(App &app) {
  std::vector<std::string> paths;
  std::vector<Picker::Item> items;
  for (const std::string &path : bundledFiles(".lesson"))
    if (std::optional<Lesson> lesson = llvm::expectedToOptional(readLesson(path))) {
      paths.push_back(path);
      items.push_back({lesson->title, lesson->summary});
    }
  quickPick(app, "Lessons", std::move(items),
            [&app, paths](size_t at) { openPath(app, paths[at]); });
}

Commands commands{{.id = "lesson.start",
                   .menu = "Help",
                   .title = "Lessons…",
                   .run = pickLesson,
                   .enabled = always,
                   .order = 200},
                  {.id = "lesson.next",
                   .menu = "Help",
                   .title = "Next page of the lesson",
                   .shortcuts = "Ctrl+Right presenter:PageDown presenter:Right",
                   .run = [](App &app) { turnBy(app, 1); },
                   .enabled = isPlaying,
                   .order = 201},
                  {.id = "lesson.back",
                   .menu = "Help",
                   .title = "Previous page of the lesson",
                   .shortcuts = "Ctrl+Left presenter:PageUp presenter:Left",
                   .run = [](App &app) { turnBy(app, -1); },
                   .enabled = isPlaying,
                   .order = 202},
                  {.id = "lesson.present",
                   .menu = "Help",
                   .title = "Present the lesson",
                   .shortcuts = "Ctrl+F5 presenter:Escape",
                   .run = togglePresenting,
                   .enabled = isPlaying,
                   .checked = isPresenting,
                   .order = 203},
                  {.id = "lesson.leave",
                   .menu = "Help",
                   .title = "Leave the lesson",
                   .run = endLesson,
                   .enabled = isPlaying,
                   .order = 204}};

} // namespace

Playing *playing(App &app) {
  std::optional<Playing> &current = app.state<Player>().playing;
  return current ? &*current : nullptr;
}

bool isPlaying(App &app) { return playing(app) != nullptr; }

bool isPresenting(App &app) { return app.state<Player>().presenting; }

Settings usersSettings(App &app) {
  Settings settings = app.state<Settings>();
  if (const auto &player = app.state<Player>(); player.playing) {
    settings.names = player.settings.names;
    settings.diffMode = player.settings.diffMode;
  }
  return settings;
}

void blamePage(App &app, llvm::Error error) {
  std::string problem = llvm::toString(std::move(error));
  if (playing(app))
    playing(app)->visit.problem = problem;
}

std::string startOf(const LessonPage &page) {
  return page.race.empty() ? page.start : "lesson.race";
}

void startByHand(App &app) {
  playing(app)->trusted = true;
  runStart(app, *playing(app));
}

llvm::Error checkWindowNames(const LessonPage &page) {
  for (auto [setting, id] : {std::pair("offer", page.offer), std::pair("start", page.start)})
    if (!id.empty() && !findCommand(id))
      return page.blame(setting, makeError("there is no command '{0}'", id));
  if (!page.start.empty() && !page.start.starts_with("run."))
    return page.blame("start", makeError("start takes a command that begins with 'run.'"));
  if (std::ranges::count(allPanes(), page.pane, &Pane::id) == 0)
    return page.blame("pane", makeError("there is no tab '{0}'", page.pane));
  return llvm::Error::success();
}

llvm::Error startLesson(App &app, const std::string &name, uint32_t page) {
  llvm::Expected<Lesson> lesson = findLesson(name);
  if (!lesson)
    return lesson.takeError();
  if (page < 1 || page > lesson->pages.size())
    return makeError("{0} has pages 1 to {1}, not {2}", name, lesson->pages.size(), page);
  const LessonPage &first = lesson->pages[page - 1];
  if (llvm::Error error = openNow(app, optionsOf(first, app.defaults), false))
    return first.blame("sample", std::move(error));
  auto &player = app.state<Player>();
  if (!player.playing) {
    player.settings = app.state<Settings>();
    player.arrangement = app.state<Arrangement>();
  }
  Playing &fresh = player.playing.emplace();
  fresh.trusted = isBundled(*lesson);
  fresh.asRead = stampOf(lesson->path);
  adopt(fresh, std::move(*lesson));
  turnTo(app, page - 1);
  return llvm::Error::success();
}

void watchLesson(App &app) {
  Playing *lesson = playing(app);
  if (!lesson)
    return;
  auto now = stampOf(lesson->lesson.path);
  // An editor may be half way through saving it.
  if (std::exchange(lesson->lastSeen, now) == now && std::exchange(lesson->asRead, now) != now)
    app.unlessUnsaved([&app] { reload(app); },
                      {.action = "The lesson has changed on disk. Reloading it"});
}

void followPage(App &app) {
  Playing &lesson = *playing(app);
  const LessonPage &page = lesson.page();
  Visit &visit = lesson.visit;
  Run *run = app.run();
  bool sampleIsOpen = llvm::any_of(
      app.session.allRuns(), [&](const auto &each) { return each->options().path == page.sample; });
  bool couldNotOpen = !visit.run && !visit.problem.empty();
  if (!run || (!sampleIsOpen && !couldNotOpen))
    return app.execute("lesson.leave");
  // A sample that is reloaded gets its page again.
  if (run->id() == visit.run || run->id() == visit.attempt || !isOf(*run, page))
    return;
  llvm::Expected<std::optional<StagedPage>> staged = lesson.stager.ask(*run, page);
  if (!staged || *staged)
    app.later([&app] { stage(app); });
  llvm::consumeError(staged.takeError());
  markUnsettled();
}

} // namespace tilescope::gui
