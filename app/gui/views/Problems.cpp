#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/reduce/Reducing.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/results/SavedResults.h"
#include "app/gui/shell/Files.h"
#include "app/gui/source/PatchDialog.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/LinkedText.h"
#include "app/gui/widgets/Picker.h"
#include "core/session/Original.h"
#include "core/text/RepairedPipeline.h"

#include <cmath>

namespace tilescope::gui {
namespace {

void applyRepair(App &app, uint32_t step, const ConflictRepair &repair) {
  const Trace &trace = app.run()->trace();
  bool hasPasses = trace.program.has(Capability::Passes);
  // The steps of a log cannot be run again, so its repair starts from the step's text.
  OpenOptions options =
      app.withPipeline(hasPasses ? repairedPipeline(trace.program.passes, step, repair)
                                 : repairedPipeline({}, 0, repair));
  if (!hasPasses) {
    options.text = trace.steps[step].ir->text().str();
    options.against = originalOf(trace);
  }
  app.openBeside(std::move(options));
  app.select({hasPasses ? step + 1 : 1}, 0);
  app.notify("Opened a new run with the repair. Check (F7) says whether the numbers are right.");
}

void trustAndReopen(App &app) {
  OpenOptions options = currentOptions(*app.run());
  options.trustFile = true;
  app.open(options);
}

void apply(App &app, const Remedy &remedy, uint32_t step) {
  switch (remedy.kind) {
  case Remedy::EditPipeline:
    return app.execute("pipeline.edit");
  case Remedy::ChooseChunk:
    return app.execute("pipeline.chunk");
  case Remedy::ChooseRunLine:
    return app.execute("pipeline.runLine");
  case Remedy::TrustFile:
    return trustAndReopen(app);
  case Remedy::Repair:
    return applyRepair(app, step, remedy.repair);
  }
}

/// The chosen row is known by what it says, since rows come and go.
struct Chosen {
  std::tuple<StepRef, uint32_t, std::string> key;
  bool reveal = false;

  static auto keyOf(const Problem &row) { return std::tie(row.step, row.printedLine, row.message); }
};

/// The number of rows where none is chosen.
size_t chosenIndex(App &app) {
  const std::vector<Problem> &rows = app.state<Problems>().rows;
  auto &chosen = app.state<Chosen>();
  return llvm::find_if(rows, [&](const Problem &row) { return Chosen::keyOf(row) == chosen.key; }) -
         rows.begin();
}

void choose(App &app, const Problem &row) {
  app.state<Chosen>() = {Chosen::keyOf(row), true};
  if (row.printedLine)
    app.select(row.step, row.printedLine);
  else
    app.follower.selectSourceLine(*app.run(), app.selection(), row.line, row.step);
  if (!row.pane.empty())
    app.pane = row.pane;
}

void chooseNext(App &app, bool backwards) {
  const std::vector<Problem> &rows = app.state<Problems>().rows;
  size_t at = chosenIndex(app);
  size_t previous = (at + rows.size() - 1) % rows.size(), next = at + 1 < rows.size() ? at + 1 : 0;
  choose(app, rows[backwards ? previous : next]);
}

float rowHeight() { return std::round(px(26)); }

/// Paints a button on the row just drawn, and moves `right` past it. Returns whether the mouse is
/// on it, in which case a click on the row is meant for the button.
bool drawReduceButton(llvm::StringRef name, float &right) {
  llvm::StringRef text = "Reduce";
  ImVec2 end(right, ImGui::GetItemRectMax().y - px(3));
  ImVec2 start(right - textWidth(text, Font::Small) - px(16), ImGui::GetItemRectMin().y + px(3));
  bool pointedAt = ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(start, end);
  ImGui::GetWindowDrawList()->AddRect(start, end, pointedAt ? theme().accent : theme().border,
                                      px(4));
  paintText(start + px(8, 3), text, theme().accent, Font::Small);
  if (pointedAt)
    tooltip("Shrink this finding to a small test and a bug report");
  probe(name, text, start, end);
  right = start.x - px(10);
  return pointedAt;
}

void drawRow(App &app, const Problem &row, size_t index, bool chosen) {
  std::string name = formatText("problem {0}", index);
  bool clicked = listRow(name, chosen, rowHeight());
  probe(name, row.message);
  ImVec2 at = ImGui::GetItemRectMin() + px(8, 5);
  float right = ImGui::GetItemRectMax().x - px(8);
  if (row.complaint && drawReduceButton(name + " reduce", right) && std::exchange(clicked, false))
    app.later([&app, complaint = *row.complaint] { startReducing(app, complaint); });
  if (clicked)
    choose(app, row);
  const std::vector<Step> &steps = app.run()->trace().steps;
  std::string where = formatText("step {0}  {1}", row.step.text(),
                                 row.step.index < steps.size() ? steps[row.step.index].name : "");
  float width = std::min(textWidth(where, Font::Small), (right - at.x) / 4);
  paintText({right - width, at.y + px(1)}, where, theme().faint, Font::Small, width);
  paintText(at + px(0, 1), severityName(row.severity), theme().color(toneOf(row.severity)),
            Font::Small);
  at.x += px(56);
  if (row.repeats > 1) {
    std::string times = formatText("{0} times", row.repeats);
    width += px(10) + paintBadge({right - width - px(10), at.y + px(8)}, times, Tone::Neutral);
    probe(name + " repeats", times);
  }
  paintText(at, row.message, theme().text, Font::Text, right - width - at.x - px(12));
}

/// Whether there is more to it than its row has room for.
bool hasMore(const Problem &row) {
  float rowRoom = ImGui::GetIO().DisplaySize.x * 0.75F - px(100);
  return !row.detail.empty() || !row.remedies.empty() || textWidth(row.message) > rowRoom ||
         llvm::StringRef(row.message).contains('\n') || !lineMentionsIn(row.message).empty();
}

void drawRepeats(App &app, const Problem &row) {
  label("At", theme().muted);
  for (uint32_t line : llvm::concat<const uint32_t>(llvm::ArrayRef(row.line), row.otherLines)) {
    if (!line)
      continue;
    std::string text = formatText("line {0}", line);
    sameLineIfFits(textWidth(text));
    if (link(text))
      app.follower.selectSourceLine(*app.run(), app.selection(), line, row.step);
  }
}

constexpr llvm::StringLiteral patchLabel = "Patch…";

void drawPatchButton(App &app, const Remedy &remedy, size_t index) {
  sameLineIfFits(buttonWidth(patchLabel));
  ImGui::PushID(static_cast<int>(index));
  if (button(patchLabel))
    offerRepairPatch(app, {remedy.passOnInput});
  ImGui::PopID();
  probe(formatText("patch repair {0}", index), remedy.label);
  tooltip("Shows this repair as a change to your file");
}

void drawDetail(App &app, const Problem &row) {
  AboutStep about(row.step);
  float width = ImGui::GetContentRegionAvail().x;
  for (auto [index, remedy] : llvm::enumerate(row.remedies)) {
    bool canPatch = !remedy.passOnInput.empty();
    float beside = canPatch ? buttonWidth(patchLabel) + px(8) : 0;
    // What a remedy costs is in parentheses, and gives way to the tooltip.
    llvm::StringRef text = remedy.label;
    if (buttonWidth(text) + beside > width)
      text = text.split(" (").first;
    if (index > 0)
      sameLineIfFits(buttonWidth(text) + beside);
    if (button(text, index == 0 ? Look::Primary : Look::Normal))
      app.later([&app, remedy, step = row.step.index] { apply(app, remedy, step); });
    if (text != remedy.label)
      tooltip(remedy.label);
    if (canPatch)
      drawPatchButton(app, remedy, index);
  }
  if (!row.otherLines.empty())
    drawRepeats(app, row);
  if (!llvm::StringRef(row.detail).contains(llvm::StringRef(row.message).take_back(20)))
    paragraph(row.message);
  if (!row.detail.empty())
    paragraph(row.detail, theme().muted, Font::Code);
  probe("problem detail", row.detail);
}

bool anyProblem(App &app) { return app.run() && !app.state<Problems>().rows.empty(); }

Commands commands{{.id = "go.nextProblem",
                   .menu = "Go",
                   .title = "Next problem",
                   .shortcuts = "F8",
                   .run = [](App &app) { chooseNext(app, false); },
                   .enabled = anyProblem,
                   .order = 300},
                  {.id = "go.previousProblem",
                   .menu = "Go",
                   .title = "Previous problem",
                   .shortcuts = "Shift+F8",
                   .run = [](App &app) { chooseNext(app, true); },
                   .enabled = anyProblem,
                   .order = 301}};

} // namespace

void collectProblems(App &app, Run &run) {
  std::vector<Problem> &rows = app.state<Problems>().rows;
  rows = app.state<ProblemFinder>().problems(run, app.selection().step, checkReport(app));
  if (const RecalledCheck *saved = recalledCheck(app)) {
    llvm::append_range(rows, saved->problems);
    std::ranges::stable_sort(rows, {}, &Problem::severity);
  }
}

float problemsHeightNeeded(App &app) {
  constexpr size_t mostRows = 8;
  llvm::ArrayRef<Problem> rows = llvm::ArrayRef(app.state<Problems>().rows).take_front(mostRows);
  return std::max(px(38) + rows.size() * rowHeight(), llvm::any_of(rows, hasMore) ? px(126) : 0);
}

void drawProblems(App &app) {
  const std::vector<Problem> &rows = app.state<Problems>().rows;
  size_t chosen = chosenIndex(app);
  // Until the user chooses, the first row's buttons are in reach.
  const Problem &detailed = rows[chosen < rows.size() ? chosen : 0];
  bool hasDetail = chosen < rows.size() ? hasMore(detailed) : !detailed.remedies.empty();
  ImGui::SetCursorPos(px(14, 8));
  label("Problems", 0, Font::Strong);
  ImGui::SameLine();
  badge(std::to_string(rows.size()), toneOf(rows.front().severity));

  float width = ImGui::GetWindowWidth() * (hasDetail ? 0.55F : 1);
  ImGui::SetCursorPos(px(6, 31));
  ImGui::BeginChild("rows", {width - px(12), -px(4)}, false, ImGuiWindowFlags_NoNav);
  if (std::exchange(app.state<Chosen>().reveal, false))
    scrollToRow(chosen, rowHeight());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGuiListClipper clipper;
  clipper.Begin(rows.size(), rowHeight());
  while (clipper.Step())
    for (size_t index = clipper.DisplayStart; index < size_t(clipper.DisplayEnd); ++index)
      drawRow(app, rows[index], index, index == chosen);
  ImGui::PopStyleVar();
  ImGui::EndChild();
  if (!hasDetail)
    return;
  ImVec2 corner = ImGui::GetWindowPos() + ImVec2(width, 0);
  ImGui::GetWindowDrawList()->AddLine(corner, corner + ImVec2(0, ImGui::GetWindowHeight()),
                                      theme().border);
  ImGui::SetCursorScreenPos(corner);
  if (beginPadded("detail", {0, 0}))
    drawDetail(app, detailed);
  ImGui::EndChild();
}

} // namespace tilescope::gui
