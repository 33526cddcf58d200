#include "app/gui/desk/Bookmarks.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/results/SavedResults.h"
#include "app/gui/views/StepTree.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Icons.h"
#include "app/gui/widgets/Picker.h"

#include <cmath>

namespace tilescope::gui {
namespace {

struct Timeline {
  /// The selected step when it was last scrolled into view, and its row then.
  std::pair<StepRef, size_t> revealed;
  StepRef menuStep;
};

float rowHeight() { return std::round(px(26)); }

std::string durationText(double seconds) {
  if (seconds >= 1)
    return formatText("{0:f1} s", seconds);
  return seconds >= 0.00995 ? formatText("{0:f0} ms", seconds * 1e3)
                            : formatText("{0:f1} ms", seconds * 1e3);
}

std::string signedText(int64_t number) {
  if (number == 0)
    return "±0";
  return formatText("{0}{1}", number < 0 ? "−" : "+", std::abs(number));
}

std::string opsText(uint64_t ops) { return formatText("{0} op{1}", ops, ops == 1 ? "" : "s"); }

/// Paints one row from both ends towards the middle, and notes what it says.
class RowPainter {
public:
  explicit RowPainter(size_t depth)
      : left(ImGui::GetItemRectMin() + ImVec2(px(20 + 12.F * depth), rowHeight() / 2)),
        right(ImGui::GetItemRectMax().x - px(8)) {}

  ImVec2 chevronCentre() const { return left - px(10, 0); }
  float room() const { return right - left.x; }

  void lead(llvm::StringRef text, ImU32 color, Font font, float width = 0) {
    if (room() > px(20))
      left.x += std::max(width, px(6) + paintText({left.x, left.y - fontSize(font) / 2}, text,
                                                  color, font, room()));
    note(text);
  }
  void trail(llvm::StringRef text, ImU32 color, float width) {
    float own = textWidth(text, Font::Small);
    paintText({right - own, left.y - fontSize(Font::Small) / 2}, text, color, Font::Small);
    right -= std::max(width, own + px(6));
    note(text);
  }
  void trailBadge(llvm::StringRef text, Tone tone) {
    right -= paintBadge({right, left.y}, text, tone) + px(4);
    note(text);
  }

  void trailBookmark() {
    paintIcon(Icon::Bookmark, {right - px(5), left.y}, theme().accent);
    right -= px(15);
    note("bookmark");
  }

  std::string said;

private:
  void note(llvm::StringRef text) { said += (said.empty() ? "" : " ") + text.str(); }

  ImVec2 left;
  float right;
};

/// The time gives way to the name where marks take room too.
void paintFigures(RowPainter &row, const Trace &trace, uint32_t index, size_t marks) {
  const Step &step = trace.steps[index];
  if (step.status == StepStatus::Pending) {
    if (index == 0 || trace.steps[index - 1].status != StepStatus::Pending)
      row.trailBadge("running", Tone::Accent);
  } else if (step.status == StepStatus::Skipped) {
    row.trail(trace.program.has(Capability::Passes) ? "skipped" : "no dump", theme().faint, 0);
  } else if (step.failedAsExpected()) {
    row.trailBadge("expected error", Tone::Neutral);
  } else if (step.status != StepStatus::Ok) {
    row.trailBadge(statusName(step.status), step.broke() ? Tone::Bad : Tone::Warning);
  } else {
    if (row.room() > px(200 + 60.F * marks) && step.seconds > 0)
      row.trail(durationText(step.seconds), theme().faint, px(44));
    auto delta = static_cast<int64_t>(step.ops - (index ? trace.steps[index - 1].ops : 0));
    if (index == 0 || !trace.steps[index - 1].ir)
      row.trail(opsText(step.ops), theme().muted, 0);
    else if (step.changed)
      row.trail(signedText(delta), theme().muted, 0);
  }
}

/// Returns the row's tooltip.
std::string paintStep(App &app, Run &run, RowPainter &row, uint32_t index) {
  const Trace &trace = run.trace();
  const Step &step = trace.steps[index];
  row.lead(std::to_string(index), theme().faint, Font::Small, px(20));
  std::vector<Mark> marks = app.state<ProblemFinder>().marks(run, index, checkReport(app));
  if (const RecalledCheck *saved = recalledCheck(app); saved && saved->marks[index])
    marks.insert(marks.begin(), *saved->marks[index]);
  paintFigures(row, trace, index, marks.size());
  std::string tip = index && index <= trace.program.passes.size()
                        ? trace.program.passes[index - 1].text()
                        : step.name;
  if (step.status == StepStatus::Ok)
    tip += formatText("\n{0}{1}, {2}", opsText(step.ops),
                      index && !step.changed ? ", unchanged" : "", durationText(step.seconds));
  if (!step.diagnostics.empty() && !step.broke()) {
    Severity worst = std::ranges::min(step.diagnostics, {}, &Diagnostic::severity).severity;
    row.trailBadge(formatText("{0} !", step.diagnostics.size()), toneOf(worst));
  }
  for (const Diagnostic &diagnostic : llvm::ArrayRef(step.diagnostics).take_front(3))
    tip += formatText("\n{0}: {1}", severityName(diagnostic.severity),
                      llvm::StringRef(diagnostic.message).take_front(300));
  for (const Mark &mark : marks) {
    row.trailBadge(mark.label, mark.tone);
    tip += mark.explanation.empty() ? "" : "\n" + mark.explanation;
  }
  if (std::optional<std::string> notes = notesAtStep(app, index)) {
    row.trailBookmark();
    tip += *notes;
  }
  if (app.selection().against == StepRef{index})
    row.trailBadge("base", Tone::Accent);
  bool dim = index > 0 && !step.changed && !step.broke();
  bool fault = step.broke() && !step.failedAsExpected();
  row.lead(step.name, fault ? theme().bad : dim ? theme().faint : theme().text, Font::Text);
  return tip;
}

std::string paintChild(RowPainter &row, const Child &child) {
  bool failed = child.kind == ChildKind::Transform;
  row.lead(std::to_string(child.path.back()), theme().faint, Font::Small, px(20));
  if (child.undone)
    row.trailBadge(failed ? "failed" : "undone", Tone::Warning);
  llvm::StringRef name = child.name;
  name.consume_front("transform.");
  std::string on =
      child.kind == ChildKind::Transform ? formatText("line {0}", child.op.line) : child.op.name;
  // Where room is short, template arguments go first, then the op's dialect, then the name's end.
  llvm::StringRef op = on;
  auto crowded = [&] {
    return textWidth(name, Font::Small) + textWidth(op, Font::Small) + px(8) > row.room();
  };
  if (crowded())
    name = name.split('<').first;
  if (crowded() && textWidth(op, Font::Small) > row.room() / 3)
    op = op.substr(op.rfind('.') + 1);
  if (textWidth(op, Font::Small) < row.room() * 0.6F)
    row.trail(op, theme().faint, 0);
  row.lead(name, child.undone ? theme().faint : theme().text, Font::Small);
  return child.name + "\n" + on;
}

void drawRow(App &app, Run &run, StepTree &tree, const StepTree::Row &entry) {
  StepRef ref = entry.ref();
  const StepRef &selected = app.selection().step;
  std::string name = (entry.isNote ? "note " : "step ") + ref.text();
  bool pressed = listRow(name, !entry.isNote && ref == StepRef{selected.index, selected.children},
                         rowHeight());
  RowPainter row(entry.isNote ? 1 : ref.children.size());
  bool opens = tree.canOpen(run.trace(), entry), open = !entry.isNote && tree.isOpen(ref);
  ImVec2 chevron = row.chevronCentre();
  bool onChevron = (opens || open) && ImGui::GetMousePos().x < chevron.x + px(10);
  if (opens || open) {
    paintChevron(chevron, open, onChevron && ImGui::IsItemHovered() ? theme().text : theme().faint);
    probe("open " + ref.text(), "", chevron - px(6, 6), chevron + px(6, 6));
  }
  std::string tip;
  if (entry.isNote)
    row.lead(tip = tree.noteOf(entry.step), theme().muted, Font::Small);
  else
    tip = entry.child ? paintChild(row, *entry.child) : paintStep(app, run, row, entry.step);
  probe(name, row.said);
  tooltip(tip);

  if (pressed && onChevron)
    tree.setOpen(ref, !open);
  else if (pressed && ImGui::GetIO().KeyShift)
    app.selection().against = ref;
  else if (pressed)
    app.stepTo(ref);
  if (ImGui::IsItemHovered() && ImGui::IsMouseReleased(ImGuiMouseButton_Right)) {
    app.state<Timeline>().menuStep = ref;
    ImGui::OpenPopup("step menu");
  }
}

void drawStepMenu(App &app) {
  if (!ImGui::BeginPopup("step menu"))
    return;
  if (ImGui::MenuItem("Compare with this step", "Shift+click"))
    app.selection().against = app.state<Timeline>().menuStep;
  probe("Compare with this step");
  if (ImGui::MenuItem("Edit the pipeline…"))
    app.execute("pipeline.edit");
  ImGui::EndPopup();
}

} // namespace

void drawTimeline(App &app, Run &run) {
  const std::vector<Step> &steps = run.trace().steps;
  ImGui::SetCursorPos(px(14, 10));
  label("Steps", 0, Font::Strong);
  std::string summary =
      formatText("{0} of {1} change the IR", std::ranges::count(steps, true, &Step::changed),
                 std::max<size_t>(steps.size(), 1) - 1);
  if (steps.size() > 1)
    paintText(ImGui::GetItemRectMax() + px(10, -15), summary, theme().faint, Font::Small,
              ImGui::GetWindowWidth() - px(74));

  StepTree &tree = stepTree(app);
  ImGui::SetCursorPos(px(5, 36));
  ImGui::BeginChild("rows", px(-4, -5), false, ImGuiWindowFlags_NoNav);
  std::pair place(app.selection().step, tree.rowOf(app.selection().step));
  if (auto was = std::exchange(app.state<Timeline>().revealed, place);
      was.first != place.first || (was.second != place.second && !ImGui::IsWindowHovered()))
    scrollToRow(place.second, rowHeight());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGuiListClipper clipper;
  clipper.Begin(tree.rows().size(), rowHeight());
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index)
      drawRow(app, run, tree, tree.rows()[index]);
  ImGui::PopStyleVar();
  drawStepMenu(app);
  ImGui::EndChild();
}

} // namespace tilescope::gui
