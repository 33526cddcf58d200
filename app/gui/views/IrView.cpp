#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Document.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/requests/PrintRequest.h"
#include "core/text/Glossary.h"
#include "core/text/TextStructure.h"

namespace tilescope::gui {
namespace {

struct Explanation {
  std::string meaning, definition;
};

struct IrView {
  CodeView code;
  /// For a step that left no IR: what its pass was given.
  CodeView given;
  Selection shown;
  uint64_t run = 0, selects = 0;
  /// When the wait for the selected step's text began.
  std::optional<double> waitingSince;
  const Document *lastDocument = nullptr;
  const char *hovered = nullptr;
  double hoveredSince = 0;
  std::optional<Explanation> explanation;
};

void drawToolbar(App &app, const Document *document, bool compares) {
  auto &settings = app.state<Settings>();
  if (document && !document->functions.empty()) {
    auto after = llvm::upper_bound(document->functions, app.selection().line);
    llvm::StringRef name = after != document->functions.begin() || document->functions.size() == 1
                               ? functionNameOn(document->after->line(
                                     after == document->functions.begin() ? *after : after[-1]))
                               : "";
    std::string text = name.empty() ? formatText("{0} functions", document->functions.size())
                                    : name.take_front(24).str();
    if (button(text))
      app.execute("go.function");
    probe("function", text);
    tooltip("Go to function (Ctrl+T)");
    ImGui::SameLine();
  }
  if (button("Search", Look::Quiet))
    irView(app).openSearch();
  if (!compares)
    return;
  const std::optional<StepRef> &against = app.selection().against;
  std::string change = !document ? ""
                       : document->diff.hunks.empty()
                           ? "no change"
                           : formatText("+{0} −{1}", document->diff.added, document->diff.removed);
  change += against ? " since " + against->text() : "";
  ImGui::SameLine(0, 0);
  if (button(change, Look::Quiet))
    app.execute(against ? "view.againstPrevious" : "view.against");
  probe("change", change);
  tooltip(against ? "Compare with the step before again" : "Compare with another step (Ctrl+D)");
  float width = buttonWidth("IR") + buttonWidth("Diff") + buttonWidth("Split");
  alignRight(width);
  if (int mode = static_cast<int>(settings.diffMode); segmented({"IR", "Diff", "Split"}, mode))
    settings.diffMode = static_cast<DiffMode>(mode);
}

/// Hands the selection to the code view, and scrolls as the kind of change calls for.
void showSelection(App &app, Run &run, IrView &view) {
  const Selection &selection = app.selection();
  bool chosen = std::exchange(view.selects, app.selectCount()) != app.selectCount();
  bool moved = selection.step != view.shown.step || selection.against != view.shown.against;
  bool newRun = std::exchange(view.run, run.id()) != run.id();
  if (selection.line && chosen)
    view.code.reveal(selection.line);
  else if (selection.line && (moved || newRun || selection.line != view.shown.line))
    view.code.follow(selection.line);
  else if (!selection.line && chosen && selection.step == StepRef{})
    view.code.reveal(1);
  else if (!selection.line && moved)
    view.code.revealFirstChange();
  view.code.selectedLine = selection.line;
  view.code.selectedName = selection.value.empty() && selection.line == view.shown.line && !moved &&
                                   !llvm::StringRef(view.code.selectedName).starts_with("%")
                               ? view.code.selectedName
                               : selection.value;
  view.shown = selection;

  view.code.marks.clear();
  for (const Problem &problem : app.state<Problems>().rows)
    if (problem.step == selection.step && problem.printedLine)
      view.code.marks.try_emplace(problem.printedLine, toneOf(problem.severity), problem.message);
}

Explanation explain(const Snapshot &text, const CodeView::Events &events) {
  const Token &token = *events.hovered;
  Mentions mentions;
  if (events.hoveredLine && llvm::StringRef("%#!").contains(token.text.front()))
    mentions = mentionsOf(text, events.hoveredLine, token.text);
  if (!mentions.definition)
    return {explainToken(events.hoveredText, token)};
  return {formatText("Defined on line {0}, used on {1} {2}.", mentions.definition,
                     mentions.uses.size(), mentions.uses.size() == 1 ? "line" : "lines"),
          mentions.definition == events.hoveredLine
              ? ""
              : text.line(mentions.definition).trim().take_front(400).str()};
}

void explainHovered(IrView &view, const CodeView::Events &events) {
  constexpr double delay = 0.35;
  const char *hovered = events.hovered ? events.hovered->text.data() : nullptr;
  if (std::exchange(view.hovered, hovered) != hovered || ImGui::IsAnyMouseDown()) {
    view.hoveredSince = ImGui::GetTime();
    view.explanation.reset();
  }
  if (!hovered)
    return;
  if (ImGui::GetTime() < view.hoveredSince + delay)
    return markUnsettled();
  if (!view.explanation)
    view.explanation = explain(*view.code.document()->after, events);
  if (view.explanation->meaning.empty())
    return;
  beginTooltip();
  label(events.hovered->text.take_front(80), theme().op, Font::Code);
  label(view.explanation->meaning);
  probe("tooltip", view.explanation->meaning);
  if (!view.explanation->definition.empty())
    label(view.explanation->definition, theme().muted, Font::Code);
  endTooltip();
}

void drawContextMenu(App &app) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(10, 9));
  if (ImGui::BeginPopup("context menu")) {
    for (const Command &command : allCommands())
      if (command.inContextMenu)
        drawMenuItem(app, command);
    for (const ContextMenuSection &section : Registered<ContextMenuSection>::all())
      section.draw(app);
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar();
}

/// Readies the diffs on either side, so that a step shows at once.
void prepareNeighbours(const Trace &trace, const Selection &selection) {
  if (selection.against || !selection.step.children.empty())
    return;
  for (size_t index : {size_t{selection.step.index} - 1, size_t{selection.step.index} + 1})
    if (index > 0 && index < trace.steps.size() && trace.steps[index].ir)
      prepareDocument(trace.steps[index - 1].ir, trace.steps[index].ir);
}

void drawWithoutIr(App &app, Run &run, IrView &view, const Progress &progress) {
  const StepRef &step = app.selection().step;
  const std::vector<Step> &steps = run.trace().steps;
  bool traced = step.children.empty() && progress.done();
  if (traced && step.index > 0 && step.index < steps.size() && steps[step.index].broke() &&
      steps[step.index - 1].ir) {
    ImGui::SetCursorPosX(px(12));
    label("The pass left no IR. This is what it was given.", theme().muted);
    view.given.draw("given", steps[step.index - 1].ir);
    return;
  }
  beginPadded("no ir", {0, 0});
  if (!traced) {
    ProgressChoice choice = progressView(progress);
    if (choice == ProgressChoice::Cancel)
      run.cancel();
    else if (choice == ProgressChoice::TryAgain)
      run.forget(PrintRequest{step});
  } else if (!run.trace().program.has(Capability::Passes)) {
    emptyState("No IR at this step", "The dumps do not hold it. Choose another step.");
  } else if (emptyState("No IR at this step", "The pipeline stopped before this step had a result.",
                        "Run it again")) {
    app.execute("file.reload");
  }
  ImGui::EndChild();
}

} // namespace

CodeView &irView(App &app) { return app.state<IrView>().code; }

void drawIr(App &app, Run &run) {
  auto &view = app.state<IrView>();
  Selection &selection = app.selection();
  std::optional<StepRef> against = selection.comparedStep();
  Run::Printed now = run.irAt(selection.step);
  Run::Printed before = against && now.ir ? run.irAt(*against) : now;
  bool ready = now.ir && before.progress.done();
  // A short wait, as for a reload, keeps the last text on screen.
  view.waitingSince =
      ready ? std::nullopt : std::optional(view.waitingSince.value_or(ImGui::GetTime()));
  bool lingers = !before.progress.done() && view.code.document() &&
                 ImGui::GetTime() < *view.waitingSince + 0.5;

  drawStepHeader(app, run);
  if (!ready && !lingers)
    return drawWithoutIr(app, run, view, before.progress);
  if (lingers)
    markUnsettled();
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(12, 2));
  beginPadded("toolbar", {0, ImGui::GetFrameHeight() + px(4)}, ImGuiWindowFlags_NoScrollbar);
  ImGui::PopStyleVar();
  drawToolbar(app, view.code.document(), against && (before.ir || !ready));
  ImGui::EndChild();

  showSelection(app, run, view);
  view.code.mode = app.state<Settings>().diffMode;
  view.code.wrap = view.given.wrap = app.state<Settings>().wrap;
  CodeView::Events events =
      view.code.draw("ir", ready ? now.ir : nullptr, against ? before.ir : nullptr);
  if (events.selected)
    takeSelection(app, view.code);
  // The frame that shows a step has the cores to itself.
  if (events.current &&
      std::exchange(view.lastDocument, view.code.document()) == view.code.document())
    prepareNeighbours(run.trace(), selection);
  explainHovered(view, events);
  if (events.contextMenu)
    ImGui::OpenPopup("context menu");
  drawContextMenu(app);
}

void takeSelection(App &app, const CodeView &code) {
  if (&code != &irView(app))
    return;
  Selection &selection = app.selection();
  std::string value = llvm::StringRef(code.selectedName).starts_with("%") ? code.selectedName : "";
  if (selection.line != code.selectedLine || selection.value != value)
    selection = {selection.step, selection.against, code.selectedLine, value};
  app.state<IrView>().shown = selection;
}

} // namespace tilescope::gui
