// The Traffic pane: the misses of the steps side by side, and the selected step's loops played.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/traffic/NestPlayer.h"
#include "app/gui/widgets/Widgets.h"
#include "core/numerics/TileCountsText.h"
#include "core/numerics/TrafficText.h"
#include "viz/traffic/TrafficPicture.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

enum View : uint8_t { Misses, Loops };

struct CacheChoice {
  const char *title, *levels;
};
constexpr std::array<CacheChoice, 3> cacheChoices{
    {{"This machine", ""},
     {"A common core", "32K,8,64 512K,8,64"},
     {"A tiny cache, for small matrices", "4K,4,64"}}};

class TrafficPane {
public:
  /// Nothing runs before this.
  void start(App &app, View wanted) {
    app.pane = "traffic";
    startedRun = app.run()->id();
    view = wanted;
    survey.stopped = false;
  }

  void draw(App &app) {
    Run &run = *app.run();
    if (startedRun != run.id()) {
      if (emptyState("Where the data goes",
                     "Runs each step with its loads and stores passing through a model of the "
                     "caches. You see which buffers miss, and can play the loops turn by turn.",
                     "Measure the traffic"))
        app.execute("run.traffic");
      return;
    }
    if (caches.empty() && cacheProblem.empty())
      useCaches();
    segmented({"Misses", "Loops"}, view);
    ImGui::SameLine();
    chooseCaches();
    if (caches.empty())
      return callout(cacheProblem, Tone::Warning);
    survey.follow(app, caches);
    const StepTraffic *traffic = survey.require(run, app.selection().step);
    if (traffic && view == Misses)
      drawMisses(app, *traffic);
    else if (traffic)
      drawLoops(app, *traffic);
  }

  /// Takes a lesson's caches and view. What the reader has started in this run goes on.
  static llvm::Error showPage(App &app, const LessonPage &page, const StagedPage &) {
    uint64_t started = app.state<TrafficPane>().startedRun;
    auto &pane = renew<TrafficPane>(app);
    pane.startedRun = started;
    pane.cacheText = llvm::join(page.caches, " ");
    if (page.turn || page.offer == "run.play" || page.offer == "run.nest")
      pane.view = Loops;
    if (page.turn)
      pane.pageToShow = page;
    return llvm::Error::success();
  }

  NestPlayer player;

private:
  /// Where the text is wrong, the caches stay as they were.
  bool useCaches() {
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(cacheText, parts);
    cacheProblem = llvm::toString(
        readCaches(std::vector<std::string>(parts.begin(), parts.end())).moveInto(caches));
    level = level < caches.size() ? level : 0;
    return cacheProblem.empty();
  }

  void chooseCaches() {
    if (!dropDown("caches", caches.empty()
                                ? "Caches"
                                : levelName(level) + " " + bytesText(caches[level].bytes)))
      return;
    for (auto [index, cache] : llvm::enumerate(caches))
      if (menuEntry(levelName(index) + ": " + describe(cache), index == level))
        level = index;
    ImGui::Separator();
    for (const CacheChoice &choice : cacheChoices)
      if (menuEntry(choice.title, cacheText == choice.levels)) {
        cacheText = choice.levels;
        useCaches();
      }
    if (textField("cache levels", "Or BYTES,WAYS,LINE for each level", cacheText, px(280),
                  ImGuiInputTextFlags_EnterReturnsTrue) &&
        useCaches())
      ImGui::CloseCurrentPopup();
    if (!cacheProblem.empty()) {
      paragraph(cacheProblem, theme().bad, Font::Small);
      probe("cache problem", cacheProblem);
    }
    ImGui::EndPopup();
  }

  void makeChart(const Trace &trace, const StepRef &selected) {
    viz::TrafficChart made{.level = level};
    chartedSteps = stepsWorthCharting(survey.measured(), selected, level);
    for (const StepRef &step : chartedSteps) {
      made.chosen = step == selected ? made.steps.size() : made.chosen;
      made.steps.push_back({stepTitle(trace, step), survey.measured().at(step)});
    }
    chart.show(viz::trafficPicture(std::move(made)), "traffic");
  }

  std::string footnote(const StepTraffic &traffic, const StepRef &selected) const {
    std::vector<std::string> sentences = caveatsOf(traffic, selected);
    if (survey.measured().size() > chartedSteps.size())
      sentences.emplace_back("steps that change the misses by less than 5% are left out");
    if (size_t failed = survey.failed().size())
      sentences.push_back(formatText("{0} could not be measured, from step {1} on",
                                     failed == 1 ? "one step" : formatText("{0} steps", failed),
                                     survey.failed().begin()->text()));
    std::string text;
    for (const std::string &sentence : sentences)
      text += llvm::toUpper(sentence.front()) + sentence.substr(1) + ". ";
    return text;
  }

  void drawLoops(App &app, const StepTraffic &traffic) {
    if (std::optional<LessonPage> page = std::exchange(pageToShow, std::nullopt)) {
      if (llvm::Expected<NestShot> shot = shotOfPage(*page, traffic))
        player.showTurn(survey, traffic, std::move(*shot), *page->turn);
      else
        blamePage(app, shot.takeError());
    }
    player.draw(app, survey, traffic, level);
  }

  void drawMisses(App &app, const StepTraffic &traffic) {
    Run &run = *app.run();
    const StepRef selected = app.selection().step;
    std::optional<StepRef> underWay = survey.advance(run);
    std::string key =
        encode(std::tuple(survey.generation(), survey.measured().size(), selected, level));
    if (std::exchange(chartKey, key) != key)
      makeChart(run.trace(), selected);

    std::string note = footnote(traffic, selected);
    float footer = underWay ? ImGui::GetFrameHeightWithSpacing() : 0;
    if (WithFont small(Font::Small); !note.empty())
      footer += ImGui::CalcTextSize(note.c_str(), nullptr, false,
                                    ImGui::GetWindowContentRegionMax().x -
                                        ImGui::GetWindowContentRegionMin().x)
                    .y +
                ImGui::GetStyle().ItemSpacing.y;
    chart.continueHeader();
    std::optional<PictureView::Click> click = chart.draw(app, "traffic", footer);
    if (!note.empty()) {
      paragraph(note, theme().muted, Font::Small);
      probe("traffic note", note);
    }
    if (underWay) {
      if (button("Stop", Look::Quiet))
        survey.stopped = true;
      ImGui::SameLine();
      label("Measuring step " + stepTitle(run.trace(), *underWay), theme().muted);
    }
    if (click && click->hit && click->hit->part == viz::TrafficChart::StepBar)
      app.stepTo(chartedSteps[click->hit->index[0]]);
    else if (click && click->hint.printedLine && traffic.step == selected)
      app.select(selected, click->hint.printedLine);
  }

  uint64_t startedRun = 0;
  /// A lesson's page, until its turn is on screen.
  std::optional<LessonPage> pageToShow;
  int view = Misses;
  std::string cacheText, cacheProblem;
  std::vector<CacheLevel> caches;
  uint32_t level = 0;
  Survey survey;
  PictureView chart;
  std::string chartKey;
  std::vector<StepRef> chartedSteps;
};

NestPlayer &playerOf(App &app) { return app.state<TrafficPane>().player; }

void playOrPause(App &app) {
  NestPlayer &player = playerOf(app);
  player.play(!(player.isShowing() && player.isPlaying()));
  app.state<TrafficPane>().start(app, Loops);
}

Command stepCommand(std::string id, std::string title, std::string shortcut, int loops, int turns) {
  return {.id = std::move(id),
          .title = std::move(title),
          .shortcuts = std::move(shortcut),
          .run = [=](App &app) { playerOf(app).stepLoop(playerOf(app).depth() + loops, turns); },
          .enabled = [](App &app) { return app.run() && playerOf(app).isShowing(); }};
}

Commands commands{{.id = "run.traffic",
                   .menu = "Run",
                   .title = "Measure the traffic",
                   .shortcuts = "Alt+T",
                   .run = [](App &app) { app.state<TrafficPane>().start(app, Misses); },
                   .order = 460},
                  {.id = "run.play",
                   .menu = "Run",
                   .title = "Play or pause the loop nest",
                   .shortcuts = "Alt+P",
                   .run = playOrPause,
                   .order = 461},
                  {.id = "run.nest",
                   .title = "Show the loop nest",
                   .run = [](App &app) { app.state<TrafficPane>().start(app, Loops); }},
                  stepCommand("nest.next", "Next turn of the loop", "Alt+.", 0, 1),
                  stepCommand("nest.previous", "Previous turn of the loop", "Alt+,", 0, -1),
                  stepCommand("nest.inner", "Play the loop within", "Alt+]", 1, 0),
                  stepCommand("nest.outer", "Play the loop around", "Alt+[", -1, 0)};

Registered<PaneSetter> setter({TrafficPane::showPage});
Registered<Pane>
    pane({.id = "traffic",
          .title = "Traffic",
          .order = 47,
          .draw =
              [](App &app) {
                if (!drawNotRunnable(app))
                  app.state<TrafficPane>().draw(app);
              },
          .help = "Which accesses miss the caches, and the loops played turn by turn"});

} // namespace
} // namespace tilescope::gui
