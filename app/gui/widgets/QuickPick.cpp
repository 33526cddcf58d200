#include "app/gui/widgets/QuickPick.h"

#include "app/gui/Extensions.h"

namespace tilescope::gui {
namespace {

struct QuickPick {
  bool open = false;
  std::string title;
  Picker picker;
  std::function<void(size_t)> picked;
};

Registered<Overlay> overlay({[](App &app) {
  auto &pick = app.state<QuickPick>();
  if (pick.title.empty() || !beginDialog(pick.title.c_str(), pick.open, {620, 460}))
    return;
  if (std::optional<size_t> index = pick.picker.draw("query", "Type to search")) {
    pick.open = false;
    ImGui::CloseCurrentPopup();
    app.later([picked = pick.picked, index] { picked(*index); });
  }
  endDialog();
}});

} // namespace

void quickPick(App &app, std::string title, std::vector<Picker::Item> items,
               std::function<void(size_t)> picked) {
  auto &pick = app.state<QuickPick>();
  pick = {true, std::move(title), {}, std::move(picked)};
  pick.picker.reset(std::move(items));
  pick.picker.focus();
}

} // namespace tilescope::gui
