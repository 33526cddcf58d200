#include "app/gui/desk/Consent.h"

#include "app/gui/Extensions.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

struct Question {
  bool open = false;
  /// The input that it is about.
  std::string path;
  std::vector<std::string> code;
  std::vector<std::function<void()>> agreed;
};

void drawQuestion(App &app) {
  auto &question = app.state<Question>();
  question.open &= app.run() && app.run()->options().path == question.path;
  if (!beginDialog("Run this code again?", question.open, {560, 0}))
    return;
  paragraph(formatText("{0} was last open with the following, which can do anything that you can. "
                       "None of it has run yet.",
                       fileNameOf(*app.run())),
            theme().muted);
  std::string list = llvm::join(question.code, "\n");
  callout(list, Tone::Warning);
  probe("code to restore", list);
  ImGui::Dummy(px(0, 4));
  question.open &= !button("Go on without it", Look::Primary);
  ImGui::SameLine();
  if (button("Restore it"))
    app.later([&question] {
      for (const std::function<void()> &action : std::exchange(question, {}).agreed)
        action();
    });
  endDialog();
}

Registered<Overlay> overlay({drawQuestion});

} // namespace

void askToRestore(App &app, llvm::ArrayRef<std::string> code, std::function<void()> agreed) {
  auto &question = app.state<Question>();
  if (!question.open || question.path != app.run()->options().path)
    question = {true, app.run()->options().path};
  for (const std::string &each : code)
    if (!llvm::is_contained(question.code, each))
      question.code.push_back(each);
  question.agreed.push_back(std::move(agreed));
}

bool awaitsConsent(App &app) { return app.state<Question>().open; }

} // namespace tilescope::gui
