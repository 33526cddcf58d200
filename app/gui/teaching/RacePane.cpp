// The pane in which a lesson's page times its pipelines.
#include "app/gui/pictures/PictureView.h"
#include "app/gui/teaching/Playing.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/Race.h"
#include "viz/lesson/PagePicture.h"

namespace tilescope::gui {
namespace {

struct RacePane {
  std::optional<Race> race;
  /// How many laps the picture shows.
  std::optional<size_t> drawn;
  PictureView view;
};

bool hasRace(App &app) { return app.run() && playing(app) && !playing(app)->page().race.empty(); }

void startRace(App &app) {
  renew<RacePane>(app).race.emplace(playing(app)->page(), app.defaults, wakeWindow);
  app.pane = "race";
}

void drawRace(App &app) {
  auto &pane = app.state<RacePane>();
  if (!pane.race) {
    if (emptyState("Nothing is timed yet",
                   "Each of the page's pipelines is compiled, checked and timed on this machine.",
                   "Time them"))
      startByHand(app);
    return;
  }
  bool done = pane.race->advance();
  if (std::exchange(pane.drawn, pane.race->finished()) != pane.race->finished())
    pane.view.show(viz::racePicture(pane.race->laps().vec()), "speeds");
  if (button(done ? "Time again" : "Stop"))
    done ? app.execute("lesson.race") : app.later([&pane] { pane.race.reset(); });
  if (!done) {
    ImGui::SameLine();
    label("Timing…", theme().muted);
    markUnsettled();
  }
  pane.view.continueHeader();
  pane.view.draw(app, "race");
}

/// Its workers do not outlast the page.
void dropWithPage(App &app) {
  if (!hasRace(app))
    app.state<RacePane>().race.reset();
}

Registered<Overlay> dropping({dropWithPage});
Registered<PaneSetter> setter({renewForPage<RacePane>});
Registered<Pane> pane({.id = "race",
                       .title = "Race",
                       .order = 46,
                       .draw = drawRace,
                       .help = "The speeds of the lesson's pipelines on this machine",
                       .visible = hasRace});
Registered<Command> command({.id = "lesson.race",
                             .title = "Time the lesson's pipelines",
                             .run = startRace,
                             .enabled = hasRace});

} // namespace
} // namespace tilescope::gui
