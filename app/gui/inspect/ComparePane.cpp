// The Compare pane: any step of one run beside any step of another, or of the same, with their IR,
// their results and their times.
#include "app/gui/Extensions.h"
#include "app/gui/finding/LifetimeRow.h"
#include "app/gui/inspect/Engines.h"
#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Document.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/protocol/StoredJson.h"
#include "core/session/queries/ResultComparison.h"
#include "core/session/queries/RunComparison.h"

#include <cmath>

namespace tilescope::gui {
namespace {

/// The right side is always the current run.
enum Side : uint8_t { Left, Right };
constexpr std::array sideNames{"left", "right"};

struct SavedChoice {
  uint32_t leftRun = 0, leftStep = 0, rightStep = 0;
  TILESCOPE_FIELDS(leftRun, leftStep, rightStep)
};

class ComparePane {
public:
  void draw(App &app) {
    runs = {&leftRun(app), app.run()};
    for (Run *run : runs)
      if (!run->feed().done()) {
        if (progressView({run->feed().activity()}) == ProgressChoice::Cancel)
          run->cancel();
        return;
      }
    if (std::pair now(runs[Left]->id(), runs[Right]->id()); std::exchange(of, now) != now)
      pairUp(app);
    float listWidth = std::round(std::min(px(400), ImGui::GetContentRegionAvail().x * 0.28F));
    ImGui::BeginChild("list", {listWidth, 0});
    drawList(app);
    ImGui::EndChild();
    ImGui::SameLine();
    ImGui::BeginChild("sides");
    drawSides(app);
    ImGui::EndChild();
  }

  llvm::json::Value save(App &app) const {
    if (restored)
      return toJson(*restored);
    if (of != std::pair(leftRun(app).id(), app.run()->id()))
      return nullptr;
    return toJson(SavedChoice{indexOf(app, leftRun(app)), steps[Left], steps[Right]});
  }

  void restore(App &app, const llvm::json::Value &json) {
    auto saved = fromStored<SavedChoice>(json);
    if (saved.leftRun >= app.session.allRuns().size())
      return;
    leftId = app.session.allRuns()[saved.leftRun]->id();
    restored = saved;
    of = {};
  }

private:
  static uint32_t indexOf(App &app, const Run &run) {
    llvm::ArrayRef<std::unique_ptr<Run>> all = app.session.allRuns();
    return llvm::find_if(all, [&](const auto &each) { return each.get() == &run; }) - all.begin();
  }

  /// The one that the user chose, else a neighbour of the current run, else that run itself.
  Run &leftRun(App &app) const {
    llvm::ArrayRef<std::unique_ptr<Run>> all = app.session.allRuns();
    for (const std::unique_ptr<Run> &run : all)
      if (run->id() == leftId)
        return *run;
    size_t current = app.session.currentIndex();
    return *all[current > 0 ? current - 1 : std::min<size_t>(1, all.size() - 1)];
  }

  const Trace &traceOf(Side side) const { return runs[side]->trace(); }

  bool onTwoEngines() const { return traceOf(Left).mlir != traceOf(Right).mlir; }

  void choose(std::array<uint32_t, 2> next) {
    for (Side side : {Left, Right})
      steps[side] = std::min<size_t>(next[side], traceOf(side).steps.size() - 1);
    running = false;
    code.revealFirstChange();
  }

  /// The steps that the runs have reached by a row.
  std::array<uint32_t, 2> stepsAt(size_t row) const {
    std::array<uint32_t, 2> reached{};
    for (const StepPair &pair : llvm::ArrayRef(pairs).take_front(row + 1))
      reached = {pair.left.value_or(reached[Left]), pair.right.value_or(reached[Right])};
    return reached;
  }

  void pairUp(App &app) {
    pairs = compareRuns(traceOf(Left), traceOf(Right));
    firstDifference = llvm::find_if(pairs, std::mem_fn(&StepPair::differs)) - pairs.begin();
    ofOneFile = traceOf(Left).program.source.bytes == traceOf(Right).program.source.bytes;
    uint32_t selected = app.selection().step.index;
    if (std::optional<SavedChoice> saved = std::exchange(restored, std::nullopt))
      choose({saved->leftStep, saved->rightStep});
    else if (runs[Left] == runs[Right])
      choose({0, selected ? selected : traceOf(Right).lastGoodStep()});
    else
      choose(stepsAt(std::min(firstDifference, pairs.size() - 1)));
    reveal = std::ranges::find(pairs, steps[Right], &StepPair::right) - pairs.begin();
  }

  /// The verdict of a step that a check found wrong or on the edge. Returns the width that it
  /// takes.
  float paintFinding(App &app, Side side, uint32_t step, ImVec2 right) const {
    const CheckReport *check = engineCheck.reportOf(*runs[side]);
    if (!check)
      check = app.state<ExecutionState>().lastReport(*runs[side]);
    std::optional<Mark> mark =
        check && findingAt(*check, step) ? verdictMark(*check, traceOf(side), step) : std::nullopt;
    if (!mark)
      return 0;
    float width = paintBadge(right, mark->label, mark->tone);
    probe(formatText("{0} finding {1}", sideNames[side], step), mark->label,
          right - ImVec2(width, px(8)), right + px(0, 8));
    return width;
  }

  void drawCell(App &app, Side side, size_t row, ImVec2 size) {
    std::optional<uint32_t> step = side == Left ? pairs[row].left : pairs[row].right;
    if (!step)
      return ImGui::Dummy(size);
    ImU32 fill = *step == steps[side] ? faded(theme().accent, 0.2F) : 0;
    if (blankButton(formatText("{0} {1}", sideNames[side], *step), size, fill,
                    fill ? fill : faded(theme().hovered, 0.6F))) {
      std::array<uint32_t, 2> next = inPairs && runs[Left] != runs[Right] ? stepsAt(row) : steps;
      next[side] = *step;
      choose(next);
    }
    ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
    const Step &traced = traceOf(side).steps[*step];
    tooltip(traced.name + (row == firstDifference ? "\nThe runs first differ here." : ""));
    float taken = paintFinding(app, side, *step, {max.x - px(4), (min.y + max.y) / 2});
    bool matters = runs[Left] == runs[Right] ? traced.changed || *step == 0 : pairs[row].differs;
    paintText(min + px(6, 5), std::to_string(*step), theme().faint, Font::Small);
    paintText(min + px(28, 3), traced.name,
              row == firstDifference ? theme().warning
              : matters || fill      ? theme().text
                                     : theme().faint,
              Font::Text, size.x - px(34) - taken);
  }

  void drawList(App &app) {
    if (runs[Left] == runs[Right]) {
      ImGui::AlignTextToFramePadding();
      label("Choose a step in each column.", theme().muted);
    } else {
      bool differ = firstDifference < pairs.size();
      std::string verdict = !differ                ? "the same IR at every step"
                            : pairs.back().differs ? "different final IR"
                                                   : "they differ on the way, and end the same";
      badge(verdict, differ ? Tone::Warning : Tone::Good);
      probe("runs compared", formatText("{0}, first at row {1}", verdict, firstDifference));
      if (int choice = !inPairs; segmented({"Step together", "Choose each side"}, choice))
        inPairs = choice == 0;
    }
    if (onTwoEngines() && ofOneFile)
      if (std::optional<size_t> parting = engineCheck.draw(app, runs)) {
        choose(stepsAt(*parting));
        reveal = parting;
      }
    auto drawRow = [&](size_t row) {
      ImVec2 size(std::floor((ImGui::GetContentRegionAvail().x - px(4)) / 2), lifetimeRowHeight());
      drawCell(app, Left, row, size);
      ImGui::SameLine(0, px(4));
      drawCell(app, Right, row, size);
    };
    drawRows("pairs", pairs.size(), lifetimeRowHeight(), 0, drawRow,
             std::exchange(reveal, std::nullopt));
  }

  void drawRunChoice(App &app, Side side) {
    auto titleOf = [&](const Run &run) {
      std::string name = onTwoEngines() ? formatText("MLIR {0}", run.trace().mlir)
                                        : formatText("Run {0}", indexOf(app, run) + 1);
      return formatText("{0}: {1}", name, pipelineNameOf(run).substr(0, 60));
    };
    if (!dropDown(side == Left ? "left run" : "right run", titleOf(*runs[side]),
                  ImGui::GetContentRegionAvail().x * 0.45F))
      return;
    for (const std::unique_ptr<Run> &run : app.session.allRuns())
      if (menuEntry(titleOf(*run), run.get() == runs[side])) {
        leftId = (side == Left ? run.get() : runs[Left])->id();
        if (side == Right)
          app.later([&app, index = indexOf(app, *run)] { app.session.switchTo(index); });
      }
    ImGui::EndPopup();
  }

  ExecuteRequest requestOf(App &app, Side side) const {
    return executeRequest(*runs[side], app.state<ExecutionState>().settings(app), {steps[side]},
                          {.bench = true, .compare = true});
  }

  StepResult resultOf(App &app, Side side, const ExecuteRequest::Answer &answer) const {
    const CheckReport *check = app.state<ExecutionState>().lastReport(*runs[side]);
    return {answer, steps[side], isFoundWrong(check, {steps[side]})};
  }

  void drawResult(App &app, Side side, const Reply<ExecuteRequest::Answer> *reply) const {
    const ExecuteRequest::Answer *answer = reply ? reply->answer() : nullptr;
    Mark mark =
        answer ? resultMark(resultOf(app, side, *answer), traceOf(side)) : Mark{"not run yet"};
    if (!answer && reply && reply->done())
      mark = {"not run", Tone::Warning, reply->problem()};
    else if (!answer && running)
      mark.label = reply ? "running…" : "waiting…";
    badge(mark.label, mark.tone);
    probe(formatText("{0} result", sideNames[side]), mark.label + ": " + mark.explanation);
    ImGui::SameLine();
    ImGui::Dummy({std::max(1.F, ImGui::GetContentRegionAvail().x), fontSize(Font::Text)});
    paintText(ImGui::GetItemRectMin(), mark.explanation, theme().text, Font::Text,
              ImGui::GetItemRectSize().x);
    tooltip(mark.explanation);
  }

  void drawCard(App &app, Side side, const Reply<ExecuteRequest::Answer> *reply, float width) {
    ImVec2 corner = ImGui::GetCursorScreenPos(), size(width, std::round(px(92)));
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, faded(theme().raised, 0.45F),
                                              px(6));
    beginPadded(sideNames[side], size, ImGuiWindowFlags_NoScrollbar);
    drawRunChoice(app, side);
    ImGui::SameLine();
    std::string title = formatText("{0}  {1}", steps[side], traceOf(side).steps[steps[side]].name);
    ImGui::Dummy({std::max(1.F, ImGui::GetContentRegionAvail().x), ImGui::GetFrameHeight()});
    paintText(ImGui::GetItemRectMin() + px(0, 5), title, theme().text, Font::Strong,
              ImGui::GetItemRectSize().x);
    probe(formatText("{0} step", sideNames[side]), title);
    std::string cost = describeCost(traceOf(side), steps[side]);
    label(cost, theme().muted, Font::Small);
    probe(formatText("{0} cost", sideNames[side]), cost);
    drawResult(app, side, reply);
    ImGui::EndChild();
  }

  void drawConclusions(App &app,
                       const std::array<const Reply<ExecuteRequest::Answer> *, 2> &replies) {
    bool waits = running && !(replies[Right] && replies[Right]->done());
    if (button(waits ? "Cancel" : "Run both", waits ? Look::Normal : Look::Primary)) {
      for (Side side : {Left, Right})
        runs[side]->forget(requestOf(app, side));
      running = !waits;
      return redrawIn(0);
    }
    auto say = [](const char *name, const Mark &mark) {
      sameLineIfFits(textWidth(mark.label, Font::Small) + px(12));
      badge(mark.label, mark.tone);
      probe(name, mark.label);
    };
    if (const Document *document = code.document())
      say("ir compared",
          {document->diff.hunks.empty()
               ? "the same IR"
               : formatText("IR +{0} −{1}", document->diff.added, document->diff.removed)});
    if (!replies[Right] || !replies[Left]->answer() || !replies[Right]->answer())
      return;
    StepResult left = resultOf(app, Left, *replies[Left]->answer()),
               right = resultOf(app, Right, *replies[Right]->answer());
    say("results compared", compareResults(left, right));
    say("times compared", compareTimes(left, right));
  }

  void drawSides(App &app) {
    // One after the other, so that neither disturbs the other's time.
    std::array<const Reply<ExecuteRequest::Answer> *, 2> replies{};
    if (running)
      replies[Left] = &runs[Left]->ask(requestOf(app, Left));
    if (running && replies[Left]->done())
      replies[Right] = &runs[Right]->ask(requestOf(app, Right));
    float width = std::floor((ImGui::GetContentRegionAvail().x - px(8)) / 2);
    drawCard(app, Left, replies[Left], width);
    ImGui::SameLine(0, px(8));
    drawCard(app, Right, replies[Right], width);
    drawConclusions(app, replies);

    NamedStep before = app.state<NameCache>().at(*runs[Left], {steps[Left]});
    NamedStep after = app.state<NameCache>().at(*runs[Right], {steps[Right]});
    // In two files, one alias may stand for two things, which would hide a difference.
    bool named = app.state<Settings>().names && before.settled && after.settled && ofOneFile;
    code.mode = DiffMode::SideBySide;
    if (before.plain && after.plain)
      code.draw("comparison", named ? after.text : after.plain, named ? before.text : before.plain);
    else if (before.settled && after.settled)
      emptyState("One side has no IR here", "Choose steps that both runs have reached.");
  }

  /// For this frame.
  std::array<Run *, 2> runs{};
  uint64_t leftId = 0;
  /// The ids of the runs that `pairs` and `steps` are of.
  std::pair<uint64_t, uint64_t> of;
  std::vector<StepPair> pairs;
  size_t firstDifference = 0;
  std::array<uint32_t, 2> steps{};
  std::optional<SavedChoice> restored;
  std::optional<size_t> reveal;
  bool inPairs = true, running = false, ofOneFile = false;
  CodeView code;
  EngineCheck engineCheck;
};

Registered<Pane> pane({.id = "compare",
                       .title = "Compare",
                       .order = 75,
                       .draw = [](App &app) { app.state<ComparePane>().draw(app); },
                       .help = "Two steps of any runs: their IR, results and times.",
                       .wide = true});

Registered<Kept> kept({.key = "compare",
                       .save = [](App &app) { return app.state<ComparePane>().save(app); },
                       .restore =
                           [](App &app, const llvm::json::Value &json) {
                             app.state<ComparePane>().restore(app, json);
                           },
                       .inTrace = false});

} // namespace
} // namespace tilescope::gui
