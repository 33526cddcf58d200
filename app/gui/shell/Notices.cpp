// What the window says to the user unasked: notices, and the question about unsaved work.
#include "app/gui/Extensions.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

#include <chrono>

namespace tilescope::gui {
namespace {

using Clock = std::chrono::steady_clock;

struct Notice {
  std::string message;
  bool failure = false;
  Clock::time_point until;
};

struct UnsavedQuestion {
  bool open = false;
  std::string what;
  std::function<void()> proceed;
};

void drawNotice(App &app) {
  auto &notice = app.state<Notice>();
  double left = std::chrono::duration<double>(notice.until - Clock::now()).count();
  if (notice.message.empty() || (left <= 0 && !notice.failure))
    return;
  if (!notice.failure)
    redrawIn(left);
  ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({screen.x / 2, screen.y - px(44)}, ImGuiCond_Always, {0.5F, 1});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, theme().raised);
  ImGui::PushStyleColor(ImGuiCol_Border, notice.failure ? theme().bad : theme().accent);
  ImGui::Begin("notice", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                   ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNav);
  ImGui::PushTextWrapPos(std::min(px(720), screen.x - px(60)));
  label(notice.message);
  ImGui::PopTextWrapPos();
  probe("notice", notice.message);
  if (notice.failure && (link("Dismiss") || keyPressed("Escape")))
    notice.message.clear();
  ImGui::End();
  ImGui::PopStyleColor(2);
}

void drawQuestion(App &app) {
  auto &question = app.state<UnsavedQuestion>();
  if (!beginDialog("Unsaved work", question.open, {440, 0}))
    return;
  paragraph("This would discard " + question.what + ".");
  ImGui::Dummy(px(0, 6));
  question.open &= !button("Keep it", Look::Primary);
  ImGui::SameLine();
  if (button("Discard")) {
    question.open = false;
    app.later([&app, proceed = question.proceed] {
      for (const Guard &guard : Registered<Guard>::all())
        if (guard.discard && !guard.unsaved(app).empty())
          guard.discard(app);
      proceed();
    });
  }
  endDialog();
}

Registered<Overlay> notices({drawNotice}), questions({drawQuestion});

} // namespace

void App::notify(std::string message) {
  state<Notice>() = {std::move(message), false, Clock::now() + std::chrono::seconds(4)};
}

void App::report(llvm::Error error) {
  if (error)
    state<Notice>() = {llvm::toString(std::move(error)), true};
}

void App::unlessUnsaved(std::function<void()> proceed) {
  later([this, proceed = std::move(proceed)] {
    std::vector<std::string> losses;
    for (const Guard &guard : Registered<Guard>::all())
      if (std::string loss = guard.unsaved(*this); !loss.empty())
        losses.push_back(std::move(loss));
    if (losses.empty())
      proceed();
    else
      state<UnsavedQuestion>() = {true, llvm::join(losses, " and "), proceed};
  });
}

} // namespace tilescope::gui
