#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Following.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Picker.h"

#include <cmath>

namespace tilescope::gui {
namespace {

/// A pass can make a diagnostic for every op. Rows are gathered every frame, so they are bounded.
constexpr size_t diagnosticsPerStep = 100;

void addDiagnostics(uint32_t index, const Step &step, std::vector<Problem> &rows) {
  for (const Diagnostic &diagnostic :
       llvm::ArrayRef(step.diagnostics).take_front(diagnosticsPerStep)) {
    const SourcePosition &at = diagnostic.position;
    // An input that does not load is shown as it was written.
    bool inShownText = index == 0 && step.broke();
    rows.push_back({.severity = diagnostic.expected ? Severity::Note : diagnostic.severity,
                    .step = {index},
                    .printedLine = inShownText ? at.line : 0,
                    .message = (at.line ? formatText("{0}:{1}  ", at.line, at.column) : "") +
                               (diagnostic.expected ? "as the test expects: " : "") +
                               diagnostic.message.substr(0, 1000),
                    .detail = at.line || !diagnostic.notes.empty() ? render(diagnostic) : "",
                    .line = at.line});
  }
  if (step.diagnostics.size() > diagnosticsPerStep)
    rows.push_back({Severity::Note,
                    {index},
                    0,
                    formatText("{0} more diagnostics; `tilescope steps` lists them all",
                               step.diagnostics.size() - diagnosticsPerStep)});
  if (!step.output.empty())
    rows.push_back(
        {Severity::Note, {index}, 0, "The pass printed something", step.output.substr(0, 20000)});
}

void collectFromTrace(App &, Run &run, std::vector<Problem> &rows) {
  const Trace &trace = run.trace();
  if (std::optional<std::string> refusal = run.feed().refusal();
      refusal && (trace.steps.empty() || trace.steps.front().diagnostics.empty()))
    rows.push_back(
        {.message = *refusal, .detail = *refusal, .actions = {{"Edit the pipeline", [](App &app) {
                                                                 app.execute("pipeline.edit");
                                                               }}}});
  for (const std::string &note : trace.choice.notes)
    rows.push_back({Severity::Note, {}, 0, note});
  for (auto [index, step] : llvm::enumerate(trace.steps))
    addDiagnostics(index, step, rows);
}

Registered<ProblemSource> fromTrace({collectFromTrace});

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
    app.select(row.step, row.printedLine, row.value);
  else
    selectSourceLine(app, *app.run(), row.line, row.step);
  if (!row.pane.empty())
    app.pane = row.pane;
}

void chooseNext(App &app, bool backwards) {
  const std::vector<Problem> &rows = app.state<Problems>().rows;
  size_t at = chosenIndex(app);
  choose(app, rows[backwards              ? (at + rows.size() - 1) % rows.size()
                   : at + 1 < rows.size() ? at + 1
                                          : 0]);
}

float rowHeight() { return std::round(px(26)); }

void drawRow(App &app, const Problem &row, size_t index, bool chosen) {
  std::string name = formatText("problem {0}", index);
  if (listRow(name, chosen, rowHeight()))
    choose(app, row);
  probe(name, row.message);
  ImVec2 at = ImGui::GetItemRectMin() + px(8, 5);
  float right = ImGui::GetItemRectMax().x - px(8);
  const std::vector<Step> &steps = app.run()->trace().steps;
  std::string where = formatText("step {0}  {1}", row.step.text(),
                                 row.step.index < steps.size() ? steps[row.step.index].name : "");
  float width = std::min(textWidth(where, Font::Small), (right - at.x) / 4);
  paintText({right - width, at.y + px(1)}, where, theme().faint, Font::Small, width);
  paintText(at + px(0, 1), severityName(row.severity), theme().color(toneOf(row.severity)),
            Font::Small);
  at.x += px(56);
  paintText(at, row.message, theme().text, Font::Text, right - width - at.x - px(12));
}

/// Whether there is more to it than its row has room for.
bool hasMore(const Problem &row) {
  float rowRoom = ImGui::GetIO().DisplaySize.x * 0.75F - px(100);
  return !row.detail.empty() || !row.actions.empty() || textWidth(row.message) > rowRoom ||
         llvm::StringRef(row.message).contains('\n');
}

void drawDetail(App &app, const Problem &row) {
  for (const ProblemAction &action : row.actions) {
    if (&action != &row.actions.front())
      sameLineIfFits(buttonWidth(action.label));
    if (button(action.label, &action == &row.actions.front() ? Look::Primary : Look::Normal))
      app.later([&app, run = action.run] { run(app); });
  }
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
  rows.clear();
  for (const ProblemSource &source : Registered<ProblemSource>::all())
    source.collect(app, run, rows);
  std::ranges::stable_sort(rows, {},
                           [](const Problem &row) { return std::tie(row.severity, row.step); });
}

std::optional<float> problemsHeightNeeded(App &app) {
  const std::vector<Problem> &rows = app.state<Problems>().rows;
  constexpr size_t mostMeasured = 30;
  if (rows.size() > mostMeasured || llvm::any_of(rows, hasMore))
    return std::nullopt;
  return px(38) + rows.size() * rowHeight();
}

void drawProblems(App &app) {
  const std::vector<Problem> &rows = app.state<Problems>().rows;
  size_t chosen = chosenIndex(app);
  // Until the user chooses, the first row's buttons are in reach.
  const Problem &detailed = rows[chosen < rows.size() ? chosen : 0];
  bool hasDetail = chosen < rows.size() ? hasMore(detailed) : !detailed.actions.empty();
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
