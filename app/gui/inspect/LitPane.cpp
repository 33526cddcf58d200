// A lit test's verdict: the CHECK line that failed, above the output that FileCheck was looking at.
#include "app/gui/Extensions.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/ProblemFinder.h"

#include "llvm/Support/Path.h"

namespace tilescope::gui {
namespace {

struct Excerpt {
  CodeView view;
  CodeView::Text text;

  void show(const std::string &bytes, uint32_t line, const std::string &remark) {
    text = std::make_shared<Snapshot>(bytes);
    view.marks.clear();
    if (line && !remark.empty())
      view.marks[line] = {Tone::Bad, remark};
    view.selectedLine = line;
    view.reveal(std::max(line, 1U));
  }

  void draw(const char *id, llvm::StringRef title, float height) {
    ImGui::BeginChild(id, {0, height}, false, ImGuiWindowFlags_NoNav);
    label(title, theme().muted, Font::Small);
    view.draw(id, text);
    ImGui::EndChild();
  }
};

struct LitState {
  uint64_t runId = 0;
  int lastFrame = 0;
  Excerpt file, output;
};

const LitVerdict *verdictOf(App &app) {
  return app.run() ? app.state<ProblemFinder>().lit.verdict(*app.run()) : nullptr;
}

void drawLit(App &app) {
  const LitVerdict *verdict = verdictOf(app);
  if (!verdict)
    return;
  std::string headline = headlineOf(*verdict, *app.run());
  callout(headline, toneOf(verdict->status));
  probe("lit verdict", headline);
  if (verdict->status == LitStatus::NotChecked)
    return;

  auto &state = app.state<LitState>();
  int frame = ImGui::GetFrameCount();
  bool cameToFront = std::exchange(state.lastFrame, frame) + 1 < frame;
  // Where an earlier command has failed, its messages take the output's place.
  bool reachedFileCheck = !verdict->output.empty() || verdict->status == LitStatus::Passed;
  if (std::exchange(state.runId, app.run()->id()) != app.run()->id() || cameToFront) {
    state.file.show(verdict->fileText, verdict->line, verdict->reason);
    state.output.view.language = reachedFileCheck ? Language::Mlir : Language::Plain;
    state.output.show(reachedFileCheck ? verdict->output : verdict->detail, verdict->outputLine,
                      "FileCheck was looking here");
  }
  state.file.draw("lit file", llvm::sys::path::filename(verdict->file),
                  ImGui::GetContentRegionAvail().y / 2);
  state.output.draw("lit output", reachedFileCheck ? "What FileCheck was given" : "Messages", 0);
}

Registered<Pane> pane({.id = "lit",
                       .title = "Lit",
                       .order = 60,
                       .draw = drawLit,
                       .help = "What FileCheck makes of this test's RUN line",
                       .visible = [](App &app) { return verdictOf(app) != nullptr; }});

} // namespace
} // namespace tilescope::gui
