// The Pinned pane: a picture that stays while the selection moves on.
#include "app/gui/pictures/PictureView.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/Panes.h"
#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {
namespace {

struct Pinned {
  std::unique_ptr<PictureView> view;
  std::string title, origin;
};

void pin(App &app) {
  auto &pinned = app.state<Pinned>();
  const PictureView *source = PictureView::active();
  StepRef step = source->step.value_or(app.selection().step);
  const std::vector<Step> &steps = app.run()->trace().steps;
  std::string origin = source->title();
  if (app.session.allRuns().size() > 1)
    origin += formatText("{0}run {1}, {2}", origin.empty() ? "" : " in ",
                         app.session.currentIndex() + 1, pipelineNameOf(*app.run()));
  pinned = {source->pinnedCopy(),
            formatText("Step {0}  {1}", step.text(),
                       step.index < steps.size() ? steps[step.index].name : ""),
            origin};
  auto &arrangement = app.state<Arrangement>();
  bool sourceIsSecond = shownPanes(app)[1] && app.state<Keyboard>().part == Part::SecondPane;
  if (arrangement.second != "pinned" && (sourceIsSecond || app.pane == "pinned"))
    app.pane = arrangement.first = arrangement.second;
  showSecond(app, "pinned", shownPanes(app)[1] && arrangement.stacked);
}

void drawPinned(App &app) {
  auto &pinned = app.state<Pinned>();
  ImGui::AlignTextToFramePadding();
  float room = ImGui::GetContentRegionAvail().x - buttonWidth("Unpin") - px(10);
  ImGui::Dummy({std::max(room, 1.F), ImGui::GetFrameHeight()});
  ImVec2 at = ImGui::GetItemRectMin() + px(0, 5);
  float taken = paintText(at, pinned.title, theme().text, Font::Strong, room) + px(10);
  if (room - taken > px(40))
    paintText(at + ImVec2(taken, px(2)), pinned.origin, theme().muted, Font::Small, room - taken);
  probe("pinned title", pinned.title);
  tooltip(pinned.origin);
  alignRight(buttonWidth("Unpin"));
  if (button("Unpin", Look::Quiet))
    app.later([&pinned] { pinned = {}; });
  pinned.view->draw(app, "pinned");
}

bool canPin(App &app) {
  const PictureView *source = PictureView::active();
  return app.run() && source && source != app.state<Pinned>().view.get();
}

Registered<Pane> pane({.id = "pinned",
                       .title = "Pinned",
                       .order = 90,
                       .draw = drawPinned,
                       .help = "The picture that you pinned.",
                       .visible = [](App &app) { return app.state<Pinned>().view != nullptr; }});

Commands commands{{.id = "picture.pin",
                   .menu = "View",
                   .title = "Pin the picture",
                   .shortcuts = "Ctrl+Shift+P",
                   .run = pin,
                   .enabled = canPin,
                   .order = 619}};

} // namespace
} // namespace tilescope::gui
