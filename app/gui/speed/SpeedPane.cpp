// The Speed pane, with its ladder, roofline and versions.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/PictureView.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/speed/SpeedState.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/Widgets.h"
#include "core/numerics/ExecutionSummary.h"
#include "viz/results/SpeedPictures.h"

namespace tilescope::gui {
namespace {

struct LadderView {
  /// All that the picture was made from.
  std::string key;
  PictureView picture;
};

/// Null while there is none to show.
const LadderRequest *ladderOrOffer(App &app) {
  Timed &timed = app.state<SpeedState>().timed(app);
  if (timed.ladderWanted && app.run()->feed().done()) {
    timed.ladder = ladderRequest(*app.run(), app.state<ExecutionState>().settings(app));
    timed.ladderWanted = false;
  }
  if (timed.ladderWanted)
    emptyState("Waiting for the passes", "The steps are timed once the pipeline has ended.");
  else if (!timed.ladder &&
           emptyState("Which pass earned the speed?",
                      "This times the input, and each pass and transform op that changes it. The "
                      "ladder and the roofline then place each step.",
                      "Time every step"))
    app.execute("run.ladder");
  return timed.ladder ? &*timed.ladder : nullptr;
}

void drawPane(App &app) {
  if (drawNotRunnable(app))
    return;
  auto &state = app.state<SpeedState>();
  int chosen = static_cast<int>(state.view);
  segmented({"Profile", "Ladder", "Roofline", "Versions"}, chosen);
  state.view = static_cast<SpeedView>(chosen);
  std::array views{drawProfile, drawLadder, drawLadder, drawVersions};
  views[chosen](app);
}

Registered<PaneSetter> setter({[](App &app, const LessonPage &page, const StagedPage &staged) {
  app.state<SpeedState>().view = SpeedView::Profile;
  return renewForPage<LadderView>(app, page, staged);
}});

Registered<Pane> pane({.id = "speed",
                       .title = "Speed",
                       .order = 45,
                       .draw = drawPane,
                       .help = "Where the selected step's time goes, and why"});

} // namespace

void drawLadder(App &app) {
  const LadderRequest *request = ladderOrOffer(app);
  if (!request)
    return;
  Run &run = *app.run();
  const Reply<LadderRequest::Answer> &reply = run.ask(*request);
  Ladder ladder(reply.answers);
  if (ladder.rungs.empty()) {
    if (ProgressChoice choice = progressView(reply); choice == ProgressChoice::Cancel)
      run.cancel();
    else if (choice == ProgressChoice::TryAgain)
      app.execute("run.ladder");
    return;
  }

  auto &state = app.state<SpeedState>();
  auto &view = app.state<LadderView>();
  const StepRef &step = app.selection().step;
  std::string key =
      encode(std::tuple(run.id(), state.generation, state.view, reply.answers.size(), step));
  if (std::exchange(view.key, key) != key) {
    if (state.view == SpeedView::Ladder)
      view.picture.show(viz::ladderPicture(ladder, step), "ladder");
    else
      view.picture.show(viz::rooflinePicture(ladder, step), "roofline");
  }
  if (reply.done() && !reply.succeeded())
    paragraph("It stopped early: " + reply.problem(), theme().warning, Font::Small);
  if (reply.done() ? button("Time again") : button("Stop"))
    reply.done() ? app.execute("run.ladder") : run.cancel();
  if (!reply.done()) {
    ImGui::SameLine();
    spinner();
  }
  view.picture.continueHeader();
  if (auto click = view.picture.draw(app, "ladder"); click && click->hit)
    app.stepTo(ladder.rungs[click->hit->index.front()].step);
}

void drawVersionBars(llvm::ArrayRef<Timing> versions, bool detailed) {
  double best = INFINITY;
  for (const Timing &timing : versions)
    best = std::min(best, timing.seconds.value_or(INFINITY));
  for (const Timing &timing : versions) {
    ImVec2 at = ImGui::GetCursorScreenPos();
    float width = ImGui::GetContentRegionAvail().x, left = px(30), right = px(62);
    float row = fontSize(Font::Text), small = fontSize(Font::Small) + px(2);
    int notes = detailed ? !timing.change.empty() + !timing.reason.empty() : 0;
    ImGui::Dummy({width, row + notes * small + (detailed ? px(6) : -px(3))});
    std::string time = timing.seconds ? durationText(*timing.seconds) : "no speed";
    probe(formatText("version {0}", timing.version), time + " " + timing.change);
    tooltip(llvm::StringRef(timing.change + "\n" + timing.reason).trim());

    bool latest = &timing == &versions.back();
    Font font = latest ? Font::Strong : Font::Text;
    paintText(at, formatText("v{0}", timing.version), latest ? theme().text : theme().muted, font);
    paintText(at + ImVec2(width - textWidth(time, font), 0), time,
              timing.seconds ? theme().text : theme().muted, font);
    ImVec2 start = at + ImVec2(left, px(2)), room(width - left - right, row - px(4));
    ImDrawList &list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(start, start + room, theme().raised, px(3));
    if (timing.seconds)
      list.AddRectFilled(
          start, start + ImVec2(std::max<float>(room.x * best / *timing.seconds, px(2)), room.y),
          faded(theme().accent, latest ? 1 : 0.55F), px(3));
    ImVec2 below = at + ImVec2(left, row + px(2));
    for (auto [note, color] :
         {std::pair(&timing.change, theme().text), {&timing.reason, theme().muted}})
      if (detailed && !note->empty()) {
        paintText(below, *note, color, Font::Small, width - left);
        below.y += small;
      }
  }
}

void drawVersions(App &app) {
  llvm::ArrayRef<Timing> versions = timedVersions(app);
  if (versions.empty()) {
    if (emptyState("No version is timed yet",
                   "Each profile of the last step is kept. Change the file, save it and profile "
                   "again, and the versions stand side by side.",
                   "Profile the last step")) {
      app.stepTo({app.run()->trace().lastGoodStep()});
      app.execute("run.profile");
    }
    return;
  }
  label("Versions of this file", 0, Font::Strong);
  ImGui::SameLine();
  label("a longer bar is faster", theme().muted, Font::Small);
  drawVersionBars(versions, /*detailed=*/true);
}

} // namespace tilescope::gui
