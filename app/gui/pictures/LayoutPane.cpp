// The Layout pane: the figures of the selection, else of its step, else of the nearest step.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/DrawnPlace.h"
#include "app/gui/pictures/FigureChooser.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/FigureFinder.h"
#include "viz/lesson/PagePicture.h"

namespace tilescope::gui {
namespace {

constexpr double longestBridge = 0.4;

class LayoutPane {
public:
  void draw(App &app) {
    Run &run = *app.run();
    if (std::exchange(runId, run.id()) != run.id()) {
      chooser.offer({});
      madeHere.reset();
    }
    Selection place = drawnPlace(app);
    // A click in a picture selects an op, and must not take that picture away.
    const Progress *unfinished = madeHere == place ? nullptr : search(run, place);
    // The last picture bridges a short wait, so that stepping does not flicker.
    if (!unfinished)
      waitingSince.reset();
    else if (!waitingSince)
      waitingSince = ImGui::GetTime();
    if (unfinished && !unfinished->done())
      redrawIn(longestBridge);
    if (unfinished &&
        (unfinished->done() || chooser.empty() || ImGui::GetTime() - *waitingSince > longestBridge))
      return drawProgress(run, *unfinished);
    if (chooser.empty())
      return drawEmpty(app);
    if (!unfinished && shownStep != app.selection().step)
      note = formatText("Step {0} has no layout; this is from step {1} ({2}).",
                        app.selection().step.text(), shownStep.text(),
                        run.trace().steps[shownStep.index].name);
    if (std::optional<PictureView::Click> click = chooser.draw(app, "layout", note))
      takeClick(app, *click);
    followElement(app);
  }

  /// Shows a page's figure until the selection moves.
  llvm::Error showPage(App &app, const LessonPage &page, const StagedPage &staged) {
    if (staged.figures.empty())
      return llvm::Error::success();
    runId = app.run()->id();
    madeHere = drawnPlace(app);
    chooser.offer(staged.figures);
    chooser.view.step = shownStep = staged.figureStep;
    if (llvm::Error error = chooser.view.show(staged.figures.front()))
      return page.blame("figure", std::move(error));
    chooser.view.offered = page.offeredControls;
    element = page.element;
    followed = chooser.view.viewer();
    return viz::setUpPage(*chooser.view.viewer(), page);
  }

private:
  /// Offers the first figures that are found. Returns the request that stands in the way, if any.
  const Progress *search(Run &run, const Selection &place) {
    madeHere.reset();
    FigureFinder::Search found = finder.nearest(run, place);
    asked = found.asked;
    if (found.obstacle)
      return found.obstacle;
    found.figures ? chooser.offer(*found.figures) : chooser.offer({});
    chooser.view.step = shownStep = asked.step;
    bool missedSelection = place.line && !asked.printedLine;
    note = missedSelection ? "The selection has no layout; this is from its step." : "";
    return nullptr;
  }

  void drawProgress(Run &run, const Progress &progress) const {
    ProgressChoice choice = progressView(progress);
    if (choice == ProgressChoice::Cancel)
      run.cancel();
    else if (choice == ProgressChoice::TryAgain)
      run.forget(asked);
  }

  static void drawEmpty(App &app) {
    if (emptyState("No layouts here",
                   "This pane draws packed tensors, matmuls, shuffles, matrix tiles and GPU "
                   "layouts. None was found in this run.",
                   "Open the playground"))
      app.execute("view.playground");
  }

  void takeClick(App &app, const PictureView::Click &click) {
    if (click.hint.printedLine) {
      app.select(shownStep, click.hint.printedLine, click.hint.value);
      madeHere = drawnPlace(app);
    }
    element = chooser.view.viewer()->view().pinned ? click.hint.element : Indices();
    app.selection().element = element;
  }

  /// Pins the selected element when it, or the picture, has changed.
  void followElement(App &app) {
    viz::Viewer *viewer = chooser.view.viewer();
    bool changed = std::exchange(element, app.selection().element) != element;
    if (viewer && (std::exchange(followed, viewer) != viewer || changed)) {
      viewer->pin(element.empty() ? std::nullopt
                                  : viewer->picture().hitOf(element, viewer->view()));
      redrawIn(0);
    }
  }

  FigureFinder finder;
  FigureChooser chooser;
  FigureRequest asked;
  uint64_t runId = 0;
  StepRef shownStep;
  std::string note;
  std::optional<Selection> madeHere;
  std::optional<double> waitingSince;
  Indices element;
  const viz::Viewer *followed = nullptr;
};

Registered<PaneSetter> setter({[](App &app, const LessonPage &page, const StagedPage &staged) {
  return renew<LayoutPane>(app).showPage(app, page, staged);
}});

Registered<Pane> pane({.id = "layout",
                       .title = "Layout",
                       .order = 10,
                       .draw = [](App &app) { app.state<LayoutPane>().draw(app); },
                       .help = "Where each element of the selected value lives."});

} // namespace
} // namespace tilescope::gui
