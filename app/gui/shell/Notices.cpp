// What the window says to the user unasked: notices, and the question about unsaved work.
#include "app/gui/Extensions.h"
#include "app/gui/platform/ImGuiVersion.h"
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
  std::string text;
  std::vector<const Guard *> guards;
  std::function<void()> proceed;
};

/// It also works above a dialog, which keeps clicks from all other controls.
bool dismissLink() {
  return link("Dismiss") ||
         (ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
          ImGui::IsMouseHoveringRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax()));
}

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
  raiseWindow();
  ImGui::PushTextWrapPos(std::min(px(720), screen.x - px(60)));
  label(notice.message);
  ImGui::PopTextWrapPos();
  probe("notice", notice.message);
  if (notice.failure && (dismissLink() || keyPressed("Escape")))
    notice.message.clear();
  ImGui::End();
  ImGui::PopStyleColor(2);
}

void drawQuestion(App &app) {
  auto &question = app.state<UnsavedQuestion>();
  if (!beginDialog("Unsaved work", question.open, {440, 0}))
    return;
  paragraph(question.text);
  probe("question", question.text);
  ImGui::Dummy(px(0, 6));
  question.open &= !button("Keep it", Look::Primary);
  ImGui::SameLine();
  if (button("Discard")) {
    question.open = false;
    app.later([&app, question] {
      for (const Guard *guard : question.guards)
        if (guard->discard)
          guard->discard(app);
      question.proceed();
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

void App::unlessUnsaved(std::function<void()> proceed, Leaving leaving) {
  later([this, proceed = std::move(proceed), leaving = std::move(leaving)] {
    std::vector<std::string> losses;
    std::vector<const Guard *> guards;
    for (const Guard &guard : Registered<Guard>::all())
      if (std::string loss = guard.unsaved(*this, leaving); !loss.empty()) {
        losses.push_back(std::move(loss));
        guards.push_back(&guard);
      }
    if (losses.empty())
      return proceed();
    state<UnsavedQuestion>() = {
        true, formatText("{0} would discard {1}.", leaving.action, llvm::join(losses, " and ")),
        std::move(guards), proceed};
  });
}

} // namespace tilescope::gui
