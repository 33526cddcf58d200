#include "app/gui/inspect/Sections.h"

#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/Reasons.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

/// A lineage, with the steps that leave it as it was left out.
struct Life {
  struct Stage {
    uint32_t step;
    std::vector<RelativeGroup> groups;
  };
  std::tuple<uint64_t, uint32_t, uint32_t> of;
  std::vector<Stage> stages;
  OpMention origin;
};

Life summarize(const LineageRequest::Answer &steps) {
  Life life;
  std::vector<std::string> previous;
  for (auto [step, relatives] : llvm::enumerate(steps)) {
    std::vector<RelativeGroup> groups = groupByName(relatives);
    std::vector<std::string> texts;
    for (const RelativeGroup &group : groups)
      texts.push_back(group.text());
    llvm::sort(texts);
    if (texts != std::exchange(previous, texts))
      life.stages.push_back({static_cast<uint32_t>(step), std::move(groups)});
  }
  if (!steps.empty() && !steps.front().empty())
    life.origin = steps.front().front().op;
  return life;
}

void drawStage(App &app, const Trace &trace, const Life::Stage &stage, bool current) {
  constexpr size_t listed = 4;
  ImGui::PushID(&stage);
  label(std::to_string(stage.step), current ? theme().accent : theme().faint, Font::Strong);
  ImGui::SameLine(px(44));
  ImGui::BeginGroup();
  label(trace.steps[stage.step].name, current ? theme().accent : 0, Font::Strong);
  float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  for (auto [index, group] : llvm::enumerate(llvm::ArrayRef(stage.groups).take_front(listed))) {
    std::string text = group.text();
    if (index > 0 && ImGui::GetItemRectMax().x + px(14) + textWidth(text, Font::Code) < right)
      ImGui::SameLine(0, px(14));
    if (link(text, Font::Code))
      app.select({stage.step}, group.first.printedLine);
  }
  if (stage.groups.empty())
    label("removed", theme().faint);
  else if (stage.groups.size() > listed)
    label(formatText("and {0} more", stage.groups.size() - listed), theme().faint, Font::Small);
  ImGui::EndGroup();
  ImGui::Spacing();
  ImGui::PopID();
}

struct LoweringSearch {
  std::tuple<uint64_t, uint32_t, uint32_t> of;
};

} // namespace

void drawLineage(App &app, Run &run) {
  const Selection &selection = app.selection();
  const Trace &trace = run.trace();
  uint32_t step = selection.step.index;
  if (!selection.line || !canNameOps(trace, selection.step)) {
    emptyState(selection.step.children.empty() ? "Select an op" : "Lineage goes from pass to pass",
               "Select a whole pass, and click a line of its IR to see what that op came from and "
               "what it became.");
    return;
  }
  const auto *steps =
      answerOrProgress(run, LineageRequest{step, selection.line, trace.lastGoodStep()});
  if (!steps)
    return;
  Life &life = app.state<Life>();
  if (std::tuple of(run.id(), step, selection.line); life.of != of)
    (life = summarize(*steps)).of = of;

  std::string origin = life.origin.name.empty() ? "It stems from no op of the input."
                                                : "It stems from " + life.origin.text() + ".";
  paragraph(origin, theme().muted);
  probe("origin", origin);
  ImGui::Spacing();
  for (auto [index, stage] : llvm::enumerate(life.stages))
    drawStage(app, trace, stage,
              stage.step <= step &&
                  (index + 1 == life.stages.size() || life.stages[index + 1].step > step));
}

void drawLowerings(App &app, Run &run, uint32_t step, uint32_t printedLine) {
  ImGui::Spacing();
  auto &search = app.state<LoweringSearch>();
  std::tuple here(run.id(), step, printedLine);
  if (search.of != here) {
    if (button("Find passes that lower it"))
      search.of = here;
    return;
  }
  heading("Passes that lower it");
  const auto &reply = run.ask(LoweringsRequest{step, printedLine});
  for (const auto &[pass, becomes, alone] : reply.answers) {
    if (link(pass, Font::Code)) {
      std::vector<PassSpec> passes = run.trace().program.passes;
      passes.insert(passes.begin() + step, {{}, pass});
      app.openBeside(app.withPipeline(pipelineText(passes)));
      app.later([&app, step] { app.stepTo({step + 1}); });
    }
    tooltip("Try it after this step, as a new run");
    paragraph(becomes.empty() ? "removes it" : "gives " + llvm::join(becomes, ", "), theme().muted,
              Font::Small);
    if (alone)
      paragraph("but fails on other ops of this step", theme().muted, Font::Small);
  }
  if (!reply.done())
    spinner();
  else if (!reply.succeeded())
    paragraph(reply.problem(), theme().bad);
  else if (reply.answers.empty())
    paragraph("No registered pass lowers this op as it stands.", theme().muted);
}

} // namespace tilescope::gui
