// The Compare pane: two runs side by side, step by step, with their first difference marked.
#include "app/gui/Extensions.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Picker.h"
#include "core/session/queries/RunComparison.h"

#include <cmath>

namespace tilescope::gui {
namespace {

struct Comparison {
  /// The run that the current one is compared with.
  uint64_t otherId = 0;
  std::pair<uint64_t, uint64_t> of;
  std::vector<StepPair> pairs;
  size_t firstDifference = 0, chosen = 0;
  bool reveal = false;
  CodeView code;
};

Run &chooseOther(App &app, Comparison &state) {
  llvm::ArrayRef<std::unique_ptr<Run>> runs = app.session.allRuns();
  size_t current = app.session.currentIndex(), other = current > 0 ? current - 1 : 1;
  for (auto [index, run] : llvm::enumerate(runs))
    if (run->id() == state.otherId && index != current)
      other = index;
  label(formatText("Run {0} against", current + 1), theme().muted);
  ImGui::SameLine();
  if (dropDown("other run", formatText("run {0}", other + 1))) {
    for (auto [index, run] : llvm::enumerate(runs))
      if (index != current &&
          button(formatText("Run {0}: {1}", index + 1, pipelineNameOf(*run).substr(0, 50)),
                 Look::Quiet)) {
        state.otherId = run->id();
        ImGui::CloseCurrentPopup();
      }
    ImGui::EndPopup();
  }
  return *runs[other];
}

/// The verdict of a step that a check found wrong or on the edge. Returns the width that it takes.
float paintFinding(App &app, const Run &run, uint32_t step, ImVec2 right) {
  const CheckReport *check = app.state<ExecutionState>().lastReport(run);
  std::optional<Mark> mark =
      check && findingAt(*check, step) ? verdictMark(*check, run.trace(), step) : std::nullopt;
  if (!mark)
    return 0;
  float width = paintBadge(right, mark->label, mark->tone);
  probe(formatText("{0} finding {1}", &run == app.run() ? "right" : "left", step), mark->label,
        right - ImVec2(width, px(8)), right + px(0, 8));
  return width;
}

void drawPair(App &app, Comparison &state, size_t index, const Run &left, const Run &right,
              float height) {
  const StepPair &pair = state.pairs[index];
  if (listRow(formatText("pair {0}", index), index == state.chosen, height)) {
    state.chosen = index;
    state.code.revealFirstChange();
  }
  ImVec2 at = ImGui::GetItemRectMin() + px(8, 3), end = ImGui::GetItemRectMax();
  float column = (end.x - at.x - px(110)) / 2;
  for (auto [run, step] : {std::pair(&left, pair.left), std::pair(&right, pair.right)}) {
    if (step) {
      float badgeWidth =
          paintFinding(app, *run, *step, {at.x + column - px(8), end.y - height / 2});
      paintText(at, formatText("{0}  {1}", *step, run->trace().steps[*step].name),
                pair.differs ? theme().text : theme().faint, Font::Text,
                column - px(8) - badgeWidth);
    }
    at.x += column;
  }
  if (index == state.firstDifference)
    paintBadge({end.x - px(4), end.y - height / 2}, "first difference", Tone::Warning);
}

/// The IR that a run has by this row.
CodeView::Text irAtPair(Run &run, llvm::ArrayRef<StepPair> pairs,
                        std::optional<uint32_t> StepPair::*side) {
  auto reached = llvm::find_if(llvm::reverse(pairs),
                               [&](const StepPair &pair) { return (pair.*side).has_value(); });
  return reached == pairs.rend() ? nullptr : run.irAt({*(*reached.*side)}).ir;
}

void drawComparison(App &app) {
  auto &state = app.state<Comparison>();
  Run &right = *app.run(), &left = chooseOther(app, state);
  for (Run *run : {&left, &right})
    if (!run->feed().done()) {
      if (progressView({run->feed().activity()}) == ProgressChoice::Cancel)
        run->cancel();
      return;
    }
  if (std::pair of(left.id(), right.id()); std::exchange(state.of, of) != of) {
    state.pairs = compareRuns(left.trace(), right.trace());
    state.firstDifference =
        llvm::find_if(state.pairs, std::mem_fn(&StepPair::differs)) - state.pairs.begin();
    state.chosen = std::min(state.firstDifference, state.pairs.size() - 1);
    state.code.revealFirstChange();
    state.reveal = true;
  }
  bool differ = state.firstDifference < state.pairs.size();
  std::string verdict = !differ                      ? "the same IR at every step"
                        : state.pairs.back().differs ? "different final IR"
                                                     : "they differ on the way, and end the same";
  ImGui::SameLine();
  badge(verdict, differ ? Tone::Warning : Tone::Good);
  probe("runs compared", formatText("{0}, first at row {1}", verdict, state.firstDifference));

  float height = std::round(px(24));
  ImGui::BeginChild("pairs", {0, std::min(height * state.pairs.size() + 1,
                                          ImGui::GetContentRegionAvail().y * 0.3F)});
  if (std::exchange(state.reveal, false))
    scrollToRow(state.chosen, height);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGuiListClipper clipper;
  clipper.Begin(state.pairs.size(), height);
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index)
      drawPair(app, state, index, left, right, height);
  ImGui::PopStyleVar();
  ImGui::EndChild();

  auto soFar = llvm::ArrayRef(state.pairs).take_front(state.chosen + 1);
  CodeView::Text before = irAtPair(left, soFar, &StepPair::left),
                 after = irAtPair(right, soFar, &StepPair::right);
  state.code.mode = DiffMode::SideBySide;
  if (before && after)
    state.code.draw("comparison", after, before);
  else
    emptyState("Only one run has IR here", "Choose a row that both runs have reached.");
}

Registered<Pane> pane({.id = "compare",
                       .title = "Compare",
                       .order = 60,
                       .draw = drawComparison,
                       .help = "Two runs side by side, and the first step at which they differ.",
                       .visible = [](App &app) { return app.session.allRuns().size() > 1; }});

} // namespace
} // namespace tilescope::gui
