#include "app/gui/desk/Bookmarks.h"
#include "app/gui/finding/Focus.h"
#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/source/Source.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeChips.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Document.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/requests/PrintRequest.h"
#include "core/session/queries/Names.h"
#include "core/text/Aliases.h"
#include "core/text/Glossary.h"
#include "core/text/LoadFailure.h"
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
  CodeChips chips;
  /// The step on screen, and the one that it is compared with.
  NamedStep named, namedBefore;
  std::shared_ptr<const SourceLinks> measured;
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
  float width = buttonWidth("IR") + buttonWidth("Diff") + buttonWidth("Split");
  float needed = buttonWidth("Search") + buttonWidth("no change") + width;
  if (compares && ImGui::GetContentRegionAvail().x < needed)
    ImGui::Dummy({0, 0});
  else if (button("Search", Look::Quiet))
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
  alignRight(width);
  if (int mode = static_cast<int>(settings.diffMode); segmented({"IR", "Diff", "Split"}, mode))
    settings.diffMode = static_cast<DiffMode>(mode);
}

std::string shownNameOf(const NamedStep &named, uint32_t line, const std::string &value) {
  return named.text ? sameValueOn(named.plain->line(line), value, named.text->line(line)) : value;
}

/// A later chunk of a file has empty lines in place of those before it.
uint32_t firstLineOf(llvm::StringRef text) {
  return 1 + text.take_while([](char c) { return c == '\n'; }).size();
}

/// Hands the selection to the code view, and scrolls as the kind of change calls for.
void showSelection(App &app, Run &run, IrView &view, bool newText) {
  const Selection &selection = app.selection();
  bool chosen = std::exchange(view.selects, app.selectCount()) != app.selectCount();
  bool moved = selection.step != view.shown.step || selection.against != view.shown.against;
  bool newRun = std::exchange(view.run, run.id()) != run.id();
  if (selection.line && chosen)
    view.code.reveal(selection.line);
  else if (selection.line && (moved || newRun || selection.line != view.shown.line))
    view.code.follow(selection.line);
  else if (!selection.line && newText && run.trace().choice.reason == readAsTextReason)
    view.code.reveal(firstLineOf(run.trace().program.source.bytes));
  else if (!selection.line && chosen && selection.step == StepRef{})
    view.code.reveal(1);
  else if (!selection.line && moved)
    view.code.revealFirstChange();
  view.code.selectedLine = selection.line;
  // The view may hold a name that is no value, or its own spelling of the selected one.
  bool keepsName = selection.line == view.shown.line && !moved && !newText &&
                   selection.value == view.shown.value && !chosen;
  if (!keepsName)
    view.code.selectedName = shownNameOf(view.named, selection.line, selection.value);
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
  return {formatText("Defined on printed line {0}, used on {1} {2}.", mentions.definition,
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

/// The step as the view is to show it. Its names are asked for in any case, for the links.
NamedStep namedAt(App &app, Run &run, const StepRef &step) {
  NamedStep named = app.state<NameCache>().at(run, step);
  if (!app.state<Settings>().names)
    named = {named.plain, named.plain, nullptr, named.links, true};
  return named;
}

/// Whether names that are on their way come sooner than the eye would notice.
bool isWorthWaitingFor(const NamedStep &named) {
  constexpr size_t quickBytes = 1 << 19;
  return !named.settled && named.plain && named.plain->text().size() < quickBytes;
}

/// Readies the diffs on either side, so that a step shows at once.
void prepareNeighbours(App &app, Run &run) {
  const Selection &selection = app.selection();
  const std::vector<Step> &steps = run.trace().steps;
  if (selection.against || !selection.step.children.empty())
    return;
  for (uint32_t index : {selection.step.index + 1, selection.step.index - 1}) {
    if (index == 0 || index >= steps.size() || !steps[index].ir || !steps[index - 1].ir)
      continue;
    if (!run.feed().done()) {
      prepareDocument(steps[index - 1].ir, steps[index].ir);
      continue;
    }
    NamedStep before = namedAt(app, run, {index - 1}), after = namedAt(app, run, {index});
    if (before.settled && after.settled)
      prepareDocument(before.text, after.text);
    else if (!isWorthWaitingFor(before) && !isWorthWaitingFor(after))
      prepareDocument(before.plain, after.plain);
  }
}

/// Both sides of a diff have the user's names, or neither has. Returns whether the text is new.
bool adoptTexts(IrView &view, NamedStep now, NamedStep before) {
  if (!now.settled || !before.settled)
    for (NamedStep *side : {&now, &before})
      *side = {side->plain, side->plain, nullptr, side->links};
  if (now.aliases != view.named.aliases || before.aliases != view.namedBefore.aliases) {
    std::vector<Alias> aliases;
    for (const NamedStep *side : {&now, &before})
      if (side->aliases)
        llvm::append_range(aliases, *side->aliases);
    view.chips.define(aliases);
  }
  view.namedBefore = std::move(before);
  return std::exchange(view.named, now).text != now.text;
}

/// The first place of the op on a printed line.
const SourceLink *originOf(const IrView &view, uint32_t line) {
  llvm::ArrayRef<SourceLink> own;
  if (view.named.links)
    own = view.named.links->on(line);
  return own.empty() ? nullptr : own.data();
}

void decorate(App &app, Run &run, IrView &view) {
  const auto &settings = app.state<Settings>();
  CodeView &code = view.code;
  code.mode = settings.diffMode;
  code.wrap = view.given.wrap = settings.wrap;
  code.foldsScripts = true;
  view.chips.use(run);
  code.chips = settings.chips ? &view.chips : nullptr;
  code.related = linesFromChosenSource(app);
  code.notes = nullptr;
  for (const Annotator &annotator : Registered<Annotator>::all())
    if (!code.notes && annotator.ofIr)
      code.notes = annotator.ofIr(app);

  // The margin keeps its width while a step's links are on their way.
  if (view.named.links && std::exchange(view.measured, view.named.links) != view.named.links) {
    code.lastSourceLine = 0;
    for (const SourceLink &link : view.named.links->links)
      code.lastSourceLine = std::max({code.lastSourceLine, link.line, 10U});
  }
  code.sourceLineOf = nullptr;
  if (code.lastSourceLine)
    code.sourceLineOf = [&view](uint32_t line) {
      const SourceLink *origin = originOf(view, line);
      return origin ? origin->line : 0;
    };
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

std::string shownValue(App &app) {
  const Selection &selection = app.selection();
  return shownNameOf(namedAt(app, *app.run(), selection.step), selection.line, selection.value);
}

std::string withUsedAliases(App &app, const CodeView &code, llvm::StringRef lines) {
  const NamedStep &named = app.state<IrView>().named;
  return &code == &irView(app) && named.aliases ? withDefinitions(lines, *named.aliases)
                                                : lines.str();
}

CodeView &irView(App &app) { return app.state<IrView>().code; }

void drawIr(App &app, Run &run) {
  auto &view = app.state<IrView>();
  Selection &selection = app.selection();
  std::optional<StepRef> against = selection.comparedStep();
  Run::Printed now = run.irAt(selection.step);
  Run::Printed before = against && now.ir ? run.irAt(*against) : now;
  NamedStep named = namedAt(app, run, selection.step);
  NamedStep namedBefore = against && now.ir ? namedAt(app, run, *against) : named;
  // A short wait, as for a reload, keeps the last text on screen.
  bool waits =
      !before.progress.done() || isWorthWaitingFor(named) || isWorthWaitingFor(namedBefore);
  view.waitingSince =
      waits ? std::optional(view.waitingSince.value_or(ImGui::GetTime())) : std::nullopt;
  bool lingers = waits && view.code.document() && ImGui::GetTime() < *view.waitingSince + 0.5;
  bool ready = now.ir && before.progress.done() && !lingers;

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

  showSelection(app, run, view, ready && adoptTexts(view, named, namedBefore));
  decorate(app, run, view);
  drawFocus(app, view.code);
  drawBookmarks(app, view.code);
  CodeView::Events events = view.code.draw("ir", ready ? view.named.text : nullptr,
                                           against ? view.namedBefore.text : nullptr);
  if (events.selected)
    takeSelection(app, view.code);
  if (const SourceLink *origin = originOf(view, events.hoveredLine); events.clickedSourceLine)
    showSourceLine(app, origin->line, view.named.links->files[origin->file]);
  // The frame that shows a step has the cores to itself.
  if (events.current &&
      std::exchange(view.lastDocument, view.code.document()) == view.code.document())
    prepareNeighbours(app, run);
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
  if (const NamedStep &named = app.state<IrView>().named; named.text)
    value = sameValueOn(named.text->line(code.selectedLine), value,
                        named.plain->line(code.selectedLine));
  if (selection.line != code.selectedLine || selection.value != value)
    selection = {selection.step, selection.against, code.selectedLine, value};
  app.state<IrView>().shown = selection;
}

} // namespace tilescope::gui
