// The widgets that take over a pane or the window: empty states, progress and dialogs.
#include "app/gui/App.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {

static void centre(float width) {
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                       std::max(0.F, (ImGui::GetContentRegionAvail().x - width) / 2));
}

static void centredText(llvm::StringRef text, ImU32 color, Font font) {
  float room = std::min(px(380), ImGui::GetContentRegionAvail().x);
  std::string line;
  auto flush = [&] {
    centre(textWidth(line, font));
    label(std::exchange(line, {}), color, font);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(3));
  };
  for (llvm::StringRef word : llvm::split(text, ' ')) {
    if (!line.empty() && textWidth(line + " " + word.str(), font) > room)
      flush();
    line += (line.empty() ? "" : " ") + word.str();
  }
  flush();
  ImGui::Dummy(px(0, 2));
}

static void startMessage() {
  ImGui::Dummy({0, std::max(0.F, ImGui::GetContentRegionAvail().y * 0.4F - px(60))});
}

static bool centredButton(llvm::StringRef text, Look look) {
  centre(buttonWidth(text));
  return button(text, look);
}

bool emptyState(llvm::StringRef title, llvm::StringRef hint, llvm::StringRef action) {
  startMessage();
  centredText(title, theme().text, Font::Heading);
  centredText(hint, theme().muted, Font::Text);
  probe(title, hint);
  return !action.empty() && centredButton(action, Look::Primary);
}

ProgressChoice progressView(const Progress &progress) {
  if (!progress.done()) {
    startMessage();
    centre(fontSize(Font::Text));
    spinner();
    std::string activity = progress.activity.empty() ? "starting" : progress.activity;
    activity.front() = llvm::toUpper(activity.front());
    centredText(activity + "…", theme().muted, Font::Text);
    return centredButton("Cancel", Look::Normal) ? ProgressChoice::Cancel : ProgressChoice::None;
  }
  if (std::holds_alternative<Cancelled>(*progress.outcome))
    return emptyState("Cancelled", "The work was stopped before it had an answer.", "Try again")
               ? ProgressChoice::TryAgain
               : ProgressChoice::None;
  std::string problem = progress.succeeded() ? "The worker gave no answer." : progress.problem();
  if (llvm::StringRef(problem).starts_with("cannot load ")) {
    // Trying again would not help, and for another project's dialects it is no fault.
    llvm::StringRef cause = llvm::StringRef(problem).split("error: ").second.split('\n').first;
    emptyState("This IR does not load", "The steps, the diff and search work on its text, but this "
                                        "needs IR that the engine's MLIR can read.");
    centredText(cause.take_front(300), theme().faint, Font::Small);
    probe("failure", problem);
    return ProgressChoice::None;
  }
  callout(llvm::StringRef(problem).take_front(8000), Tone::Bad,
          llvm::StringRef(problem).contains('\n') ? Font::Code : Font::Text);
  probe("failure", problem);
  return button("Try again") ? ProgressChoice::TryAgain : ProgressChoice::None;
}

/// ImGui has room for one dialog, and two that both ask for it are neither drawn. So the one that
/// was opened last has it, and the others wait.
static bool takeTurn(const char *title, bool open) {
  struct Asking {
    std::string title;
    int lastFrame;
  };
  static std::vector<Asking> dialogs;
  int frame = ImGui::GetFrameCount();
  size_t closed = std::erase_if(dialogs, [&](const Asking &each) {
    return each.lastFrame < frame - 1 || (!open && each.title == title);
  });
  if (closed && !dialogs.empty())
    markUnsettled();
  if (!open)
    return false;
  if (auto own = std::ranges::find(dialogs, title, &Asking::title); own != dialogs.end())
    own->lastFrame = frame;
  else
    dialogs.push_back({title, frame});
  return dialogs.back().title == title;
}

bool beginDialog(const char *title, bool &open, ImVec2 size) {
  if (takeTurn(title, open) && !ImGui::IsPopupOpen(title))
    ImGui::OpenPopup(title);
  if (!ImGui::IsPopupOpen(title))
    return false;
  ImVec2 screen = ImGui::GetIO().DisplaySize, most = screen - px(32, 32);
  ImGui::SetNextWindowSize({std::min(px(size.x), most.x), std::min(px(size.y), most.y)});
  ImGui::SetNextWindowPos({screen.x / 2, screen.y * 0.45F}, ImGuiCond_Always, {0.5F, 0.45F});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(18, 16));
  bool shown = ImGui::BeginPopupModal(title, nullptr,
                                      ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                          ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!shown)
    return false;
  if (keyPressed("Escape") && ImGui::IsWindowFocused(ImGuiFocusedFlags_ChildWindows))
    open = false;
  if (!open) {
    ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    return false;
  }
  heading(title);
  probe("dialog", title);
  return true;
}

void endDialog() { ImGui::EndPopup(); }

} // namespace tilescope::gui
