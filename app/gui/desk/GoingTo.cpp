#include "app/gui/desk/GoingTo.h"

#include "app/gui/Extensions.h"
#include "core/protocol/StoredJson.h"
#include "core/session/queries/Keeping.h"

namespace tilescope::gui {
namespace {

/// All of a selection.
struct Destination {
  Place place;
  std::optional<StepRef> against;
  std::vector<int64_t> element;
  TILESCOPE_FIELDS(JSON_INLINE(place), against, element)
};

struct Journey {
  std::optional<Destination> to;
  std::string input;
  /// The step, once it is selected, and `App::selectCount` as of then.
  std::optional<StepRef> reached;
  uint64_t selects = 0;
};

void setOut(App &app, Destination to) {
  app.state<Journey>() = {std::move(to), app.run()->options().path};
  redrawIn(0);
}

void selectStep(App &app, Journey &journey) {
  const Run &run = *app.run();
  if (!run.feed().done() && !(run.feed().ready() && run.trace().program.has(Capability::Passes)))
    return;
  journey.reached = locateStep(journey.to->place, run.trace());
  if (!journey.reached)
    return journey.to.reset();
  app.select(*journey.reached, 0);
  app.selection().against = journey.to->against;
  journey.selects = app.selectCount();
}

void selectLine(App &app, Journey &journey) {
  if (app.selection().step != journey.reached || app.selectCount() != journey.selects ||
      app.selection().line)
    return journey.to.reset();
  Run::Printed printed = app.run()->irAt(*journey.reached);
  if (!printed.progress.done())
    return;
  Destination to = *std::exchange(journey.to, std::nullopt);
  uint32_t line = printed.ir ? locateLine(to.place, *printed.ir) : 0;
  if (!line)
    return;
  bool same = readsTheSame(to.place, printed.ir->line(line));
  app.select(*journey.reached, line, same ? to.place.value : "");
  app.selection().element = same ? to.element : std::vector<int64_t>();
}

void travel(App &app) {
  auto &journey = app.state<Journey>();
  if (!app.run() || app.run()->options().path != journey.input)
    journey.to.reset();
  if (journey.to && !journey.reached)
    selectStep(app, journey);
  if (journey.to && journey.reached)
    selectLine(app, journey);
}

llvm::json::Value savePlace(App &app) {
  const Selection &selection = app.selection();
  const std::optional<Destination> &underWay = app.state<Journey>().to;
  return toJson(
      underWay ? *underWay
               : Destination{placeOf(*app.run(), selection), selection.against, selection.element});
}

Registered<Overlay> overlay({travel});
Registered<Kept> kept({.key = placeKey,
                       .save = savePlace,
                       .restore =
                           [](App &app, const llvm::json::Value &json) {
                             setOut(app, fromStored<Destination>(json));
                           },
                       .perRun = false});

} // namespace

void goTo(App &app, Place place) { setOut(app, {std::move(place)}); }

} // namespace tilescope::gui
