#include "app/gui/teaching/LessonPlayer.h"

#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/Shell.h"
#include "app/gui/teaching/Lesson.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/QuickPick.h"
#include "core/text/PipelineText.h"

#include "llvm/Support/Path.h"

#include <cmath>

namespace tilescope::gui {
namespace {

struct Player {
  const LessonPage &page() const { return lesson->pages[position]; }

  std::optional<Lesson> lesson;
  size_t position = 0;
  /// Whether the page's selection has yet to be made.
  bool staging = false;
  /// What of the page could not be put on screen.
  std::string problem;
  float height = 0;
};

/// Opens the page's sample, unless that is what the user has in front of them.
llvm::Error turnTo(App &app, size_t position) {
  auto &player = app.state<Player>();
  player.position = position;
  player.problem.clear();
  player.staging = true;
  OpenOptions options = defaultOptions(app, player.page().sample);
  if (!player.page().pipeline.empty())
    options.pipeline = player.page().pipeline;
  const OpenOptions *open = app.run() ? &app.run()->options() : nullptr;
  if (open && !open->text && open->path == options.path && open->pipeline == options.pipeline)
    return llvm::Error::success();
  llvm::Error error = openNow(app, options, false);
  if (error)
    player.lesson.reset();
  return error;
}

void turnBy(App &app, int pages) {
  app.unlessUnsaved([&app, pages] {
    auto &player = app.state<Player>();
    if (player.lesson && player.position + pages < player.lesson->pages.size())
      app.report(turnTo(app, player.position + pages));
    else if (pages > 0)
      player.lesson.reset();
  });
}

llvm::Error selectLine(App &app, const LessonPage &page, const StepRef &step, const Snapshot &ir) {
  uint32_t line = 0;
  for (uint32_t at = 1, skipped = 0; !line && !page.select.empty(); ++at) {
    if (at > ir.lineCount())
      return makeError("no line of step {0} holds '{1}'", step.text(), page.select);
    if (ir.line(at).contains(page.select) && skipped++ == page.skip)
      line = at;
  }
  app.select(step, line);
  app.selection().against.reset();
  app.selection().element = page.element;
  return llvm::Error::success();
}

/// Makes the page's selection, once its step has been traced.
llvm::Error stage(App &app, Run &run, Player &player) {
  const LessonPage &page = player.page();
  if (!run.feed().done())
    return llvm::Error::success();
  player.staging = false;
  if (!page.offer.empty() && !findCommand(page.offer))
    return makeError("there is no command '{0}'", page.offer);
  if (!page.pane.empty() && std::ranges::count(allPanes(), page.pane, &Pane::id) == 0)
    return makeError("there is no tab '{0}'", page.pane);
  app.pane = page.pane.empty() ? app.pane : page.pane;
  llvm::Expected<StepRef> step =
      page.step.empty() ? app.selection().step : resolveStep(page.step, run.trace().program.passes);
  if (!step)
    return step.takeError();
  Run::Printed printed = run.irAt(*step);
  if (printed.ir)
    return selectLine(app, page, *step, *printed.ir);
  player.staging = !printed.progress.done();
  return player.staging ? llvm::Error::success() : printed.progress.error();
}

void drawPage(App &app, Player &player) {
  const LessonPage &page = player.page();
  bool last = player.position + 1 == player.lesson->pages.size();
  std::string place = formatText("{0}  •  {1} of {2}", player.lesson->title, player.position + 1,
                                 player.lesson->pages.size());
  ImGui::AlignTextToFramePadding();
  label(page.title, 0, Font::Strong);
  ImGui::SameLine(0, px(14));
  label(place, theme().accent);
  probe("lesson", place);
  const Command *offer = findCommand(page.offer);
  llvm::StringRef next = last ? "Finish" : "Next";
  alignRight((offer ? buttonWidth(offer->title) + px(8) : 0) + buttonWidth("Leave") +
             buttonWidth("Back") + buttonWidth(next) + px(16));
  if (button("Leave", Look::Quiet))
    app.later([&player] { player.lesson.reset(); });
  ImGui::SameLine();
  if (offer) {
    if (button(offer->title, Look::Normal, isEnabled(app, *offer)))
      app.execute(offer->id);
    probe("lesson offer", offer->id);
    ImGui::SameLine();
  }
  if (button("Back", Look::Normal, player.position > 0))
    turnBy(app, -1);
  ImGui::SameLine();
  if (button(next, Look::Primary))
    turnBy(app, 1);
  tooltip("Ctrl+Right");
  ImGui::PushTextWrapPos(std::min(ImGui::GetWindowWidth() - px(14), px(1100)));
  label(llvm::StringRef(page.text).rtrim());
  ImGui::PopTextWrapPos();
  if (!player.problem.empty()) {
    paragraph("This page does not fit the sample: " + player.problem, theme().warning);
    probe("lesson problem", player.problem);
  }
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

bool isPlaying(App &app) { return app.state<Player>().lesson.has_value(); }

Commands commands{{.id = "lesson.start",
                   .menu = "Help",
                   .title = "Lessons…",
                   .run = pickLesson,
                   .enabled = always,
                   .order = 200},
                  {.id = "lesson.next",
                   .menu = "Help",
                   .title = "Next page of the lesson",
                   .shortcuts = "Ctrl+Right",
                   .run = [](App &app) { turnBy(app, 1); },
                   .enabled = isPlaying,
                   .order = 201},
                  {.id = "lesson.back",
                   .menu = "Help",
                   .title = "Previous page of the lesson",
                   .shortcuts = "Ctrl+Left",
                   .run = [](App &app) { turnBy(app, -1); },
                   .enabled = isPlaying,
                   .order = 202}};

} // namespace

llvm::Error startLesson(App &app, const std::string &name) {
  std::string path = name;
  for (const std::string &bundled : bundledFiles(".lesson"))
    if (llvm::sys::path::stem(bundled).ends_with("_" + name))
      path = bundled;
  llvm::Expected<Lesson> lesson = readLesson(path);
  if (!lesson)
    return lesson.takeError();
  app.state<Player>().lesson = std::move(*lesson);
  return turnTo(app, 0);
}

void drawLesson(App &app) {
  auto &player = app.state<Player>();
  Run *run = app.run();
  if (player.lesson && (!run || run->options().path != player.page().sample))
    player.lesson.reset();
  if (!player.lesson)
    return;
  if (player.staging)
    player.problem = llvm::toString(stage(app, *run, player));

  ImGui::SetCursorPosX(std::round(px(6)));
  ImGui::PushStyleColor(ImGuiCol_ChildBg, faded(theme().accent, 0.14F));
  beginPadded("lesson", {-std::round(px(6)),
                         std::clamp(player.height, px(86), ImGui::GetWindowHeight() * 0.4F)});
  ImGui::PopStyleColor();
  drawPage(app, player);
  player.height = std::ceil(ImGui::GetCursorPosY() + px(5));
  ImGui::EndChild();
}

} // namespace tilescope::gui
