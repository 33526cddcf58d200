// The Conversions pane: the layout conversions through all steps, and those of the selected one.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/PictureView.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/requests/ConversionsRequest.h"
#include "core/text/targets/TextTarget.h"
#include "viz/results/ConversionsPicture.h"

namespace tilescope::gui {
namespace {

class ConversionsPane {
public:
  bool isOffered(const Run &run) {
    if (!run.feed().done())
      return false;
    if (std::exchange(lookedAt, run.id()) != run.id())
      offered = mayHaveConversions(run.trace());
    return offered;
  }

  void draw(App &app) {
    Run &run = *app.run();
    const auto *steps = answerOrProgress(run, ConversionsRequest{run.trace().lastGoodStep()});
    if (!steps)
      return;
    if (steps->empty()) {
      emptyState("No conversions", "No step of this run has layouts to convert between.");
      return;
    }
    if (std::pair now(run.id(), app.selection().step.index); std::exchange(shown, now) != now)
      view.show(viz::conversionsPicture({*steps, now.second}), "conversions");
    std::optional<PictureView::Click> click = view.draw(app, "conversions");
    if (!click || !click->hit)
      return;
    StepRef step{static_cast<uint32_t>(click->hit->index.front())};
    if (click->hint.printedLine)
      app.select(step, click->hint.printedLine);
    else
      app.stepTo(step);
  }

private:
  uint64_t lookedAt = 0;
  bool offered = false;
  std::pair<uint64_t, uint32_t> shown;
  PictureView view;
};

Registered<Pane> pane(
    {.id = "conversions",
     .title = "Conversions",
     .order = 15,
     .draw = [](App &app) { app.state<ConversionsPane>().draw(app); },
     .help = "The layout conversions of each step, what they cost, and which pass made them.",
     .visible =
         [](App &app) { return app.run() && app.state<ConversionsPane>().isOffered(*app.run()); }});

} // namespace
} // namespace tilescope::gui
