// The playground: type a layout, and see it drawn.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/FigureChooser.h"
#include "app/gui/pictures/MenuEntry.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/session/WithoutInput.h"

namespace tilescope::gui {
namespace {

constexpr const char *title = "Layout playground";

class Playground {
public:
  void show(App &app) {
    if (!session.run()) {
      app.report(session.open(withoutInput(app.defaults)));
      std::ranges::sort(examples, {}, &viz::PlaygroundExample::title);
      typed =
          *llvm::find_if(examples, [](const auto &each) { return each.title.starts_with("Pack"); });
    }
    open = session.run() != nullptr;
  }

  void draw(App &app) {
    if (!beginDialog(title, open, {1080, 780}))
      return;
    alignRight(buttonWidth("Close"));
    open &= !button("Close");
    drawFields();
    update();
    paragraph(problem.empty()
                  ? "The parameters of a linalg.pack, a layout attribute or a tile type."
                  : problem,
              problem.empty() ? theme().muted : theme().bad, Font::Small);
    probe("playground problem", problem);
    ImGui::Separator();
    if (!chooser.empty())
      chooser.draw(app, "playground");
    endDialog();
  }

private:
  void drawFields() {
    if (dropDown("examples", "Examples", px(160))) {
      for (const viz::PlaygroundExample &example : examples)
        if (menuEntry(example.title, example.text == typed.text))
          typed = example;
      ImGui::EndPopup();
    }
    ImGui::SameLine();
    WithFont code(Font::Code);
    textField("playground shape", "shape", typed.shape, px(120));
    ImGui::SameLine();
    textField("playground text", "a layout", typed.text);
  }

  /// While the text is half typed, the last good picture stays.
  void update() {
    session.poll();
    std::optional<Indices> shape = parseIndices(typed.shape);
    if (!shape || llvm::is_contained(*shape, 0)) {
      problem = "A shape is sizes such as 64x64.";
      return;
    }
    const auto &reply = session.run()->ask(TypedFigureRequest{typed.text, *shape});
    if (!reply.done())
      return markUnsettled();
    problem = reply.answer() ? "" : reply.problem();
    if (reply.answer())
      chooser.offer(*reply.answer());
  }

  Session session{wakeWindow};
  std::vector<viz::PlaygroundExample> examples = Registered<viz::PlaygroundExample>::all();
  viz::PlaygroundExample typed;
  FigureChooser chooser;
  std::string problem;
  bool open = false;
};

Registered<Overlay> overlay({[](App &app) { app.state<Playground>().draw(app); }});
Registered<Command> command({.id = "view.playground",
                             .menu = "View",
                             .title = title,
                             .shortcuts = "Ctrl+L",
                             .run = [](App &app) { app.state<Playground>().show(app); },
                             .enabled = always,
                             .order = 610});

} // namespace
} // namespace tilescope::gui
