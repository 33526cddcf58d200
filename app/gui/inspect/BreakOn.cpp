// Jumps to the first step or rewrite at which something happens.
#include "app/gui/Extensions.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/requests/InsideRequest.h"

namespace tilescope::gui {
namespace {

struct BreakOn {
  bool open = false, focus = false;
  int when = 0;
  std::string text;
  std::optional<BreakRequest> searching;
};

void startSearch(App &app) {
  auto &state = app.state<BreakOn>();
  state.open = false;
  state.searching = {static_cast<BreakRequest::When>(state.when),
                     llvm::StringRef(state.text).trim().str(), app.selection().step};
}

void followSearch(App &app, Run &run, BreakOn &state) {
  const auto &reply = run.ask(*state.searching);
  if (!reply.done())
    return;
  if (!reply.answer())
    app.notify(reply.problem());
  else if (*reply.answer())
    app.stepTo(**reply.answer());
  else
    app.notify("That does not happen after step " + state.searching->from.text());
  run.forget(*std::exchange(state.searching, std::nullopt));
  redrawIn(0);
}

void draw(App &app) {
  auto &state = app.state<BreakOn>();
  if (!app.run())
    state = {};
  if (state.searching)
    followSearch(app, *app.run(), state);
  if (!beginDialog("Break on", state.open, {560, 0}))
    return;
  static constexpr std::array hints{"An op's name: vector.contract", "An op's name: linalg.matmul",
                                    "Part of a pattern's name: ToAMX",
                                    "A regular expression: vector<16x.*bf16>"};
  paragraph(formatText("Go to the first step or rewrite after step {0} where:",
                       app.selection().step.text()),
            theme().muted);
  state.focus |= segmented(
      {"An op appears", "An op disappears", "A pattern fires", "A text matches"}, state.when);
  if (std::exchange(state.focus, false))
    ImGui::SetKeyboardFocusHere();
  bool entered = textField("condition", hints[state.when], state.text, 0,
                           ImGuiInputTextFlags_EnterReturnsTrue);
  if ((button("Go", Look::Primary, !state.text.empty()) || entered) && !state.text.empty())
    startSearch(app);
  endDialog();
}

Registered<Overlay> overlay({draw});

Commands commands{
    {.id = "go.breakOn",
     .menu = "Go",
     .title = "Break on…",
     .shortcuts = "Ctrl+B",
     .run = [](App &app) { app.state<BreakOn>().open = app.state<BreakOn>().focus = true; },
     .order = 320},
    {.id = "go.breakAgain",
     .menu = "Go",
     .title = "Break on the same again",
     .shortcuts = "Ctrl+Shift+B",
     .run = startSearch,
     .enabled = [](App &app) { return app.run() && !app.state<BreakOn>().text.empty(); },
     .order = 321}};

} // namespace
} // namespace tilescope::gui
