// The Results pane and its Outputs view.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/PictureView.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/results/SavedResults.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/numerics/Compare.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/Npy.h"
#include "viz/results/ResultsPicture.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

/// What is made from one answer, and kept while that is shown.
struct OutputsView {
  std::string answerKey;
  /// An output's index; one past them is the printed text.
  int chosen = 0, drawn = -1;
  PictureView picture;
  /// The element that was last clicked.
  std::optional<std::vector<int64_t>> element;
  CodeView text{Language::Plain};
  CodeView::Text printed, expectedPrinted;
};

void drawSummary(const ExecuteRequest &request, const ExecuteRequest::Answer &answer,
                 const Trace &trace, bool knownWrong) {
  const StepRef &step = request.step;
  const Execution &execution = answer.execution;
  const Verdict &verdict = *answer.verdict;
  if (execution.finished()) {
    Mark mark = executionMark(answer, trace, step, knownWrong);
    badge(mark.label, mark.tone);
    probe("verdict", mark.label);
    tooltip("A run tries one set of data. Check (F7) tries many.");
    std::string how =
        formatText("@{0} ran {1}", answer.experiment.signature.entry, howItRan(execution));
    sameLineIfFits(textWidth(how));
    label(how, theme().muted);
    probe("backend", how);
    if (request.bench && execution.native() && !verdict.differs() && !forfeitsSpeed(verdict) &&
        !knownWrong) {
      paragraph(capitalized(speedText(answer)), 0, answer.hasSpeed() ? Font::Strong : Font::Small);
      probe("speed", speedText(answer));
    } else {
      tooltip("A speed is shown for a native run on the usual inputs, where no fault is known.");
    }
    // The picture tells of wrong elements itself.
    bool pictured =
        llvm::any_of(llvm::ArrayRef(verdict.comparisons).take_front(execution.outputs.size()),
                     [](const Comparison &each) { return each.first.has_value(); });
    if (!verdict.reason.empty() && !pictured)
      paragraph(capitalized(verdict.reason),
                verdict.differs() ? theme().color(mark.tone) : theme().muted, Font::Small);
  } else {
    callout(capitalized(failureText(step, execution)),
            execution.ending == Ending::NotRun || verdict.kind == VerdictKind::Edge ? Tone::Warning
                                                                                    : Tone::Bad);
    probe("verdict", failureText(step, execution));
  }
  constexpr size_t hazardLimit = 3;
  for (const Hazard &hazard : llvm::ArrayRef(execution.hazards).take_front(hazardLimit))
    callout(capitalized(describe(hazard)), Tone::Bad);
  if (execution.hazards.size() > hazardLimit)
    label(formatText("and {0} more hazards", execution.hazards.size() - hazardLimit), theme().bad,
          Font::Small);
  for (const std::string &note : answer.experiment.notes)
    paragraph(capitalized(note) + ".", theme().muted, Font::Small);
}

/// The input runs as plain loops, whose speed is easily taken for the pipeline's.
void offerLastStep(App &app, const ExecuteRequest::Answer &answer) {
  uint32_t last = app.run()->trace().lastGoodStep();
  if (app.selection().step != StepRef() || last == 0 || !answer.execution.finished())
    return;
  label("No pass has been applied yet.", theme().muted, Font::Small);
  sameLineIfFits(textWidth("Run the last step", Font::Small));
  if (link("Run the last step", Font::Small))
    app.stepTo({last});
}

void adopt(OutputsView &view, const ExecuteRequest::Answer &answer) {
  const Execution &execution = answer.execution;
  bool printsWrongly = answer.verdict->comparisons.size() > execution.outputs.size() &&
                       answer.verdict->comparisons.back().wrong;
  view.chosen = printsWrongly ? execution.outputs.size() : viz::mostTellingOutput(answer);
  view.drawn = -1;
  view.printed = std::make_shared<Snapshot>(execution.printed + execution.printedErrors);
  view.expectedPrinted =
      printsWrongly
          ? std::make_shared<Snapshot>(answer.reference->printed + answer.reference->printedErrors)
          : nullptr;
}

/// It keeps its line before any click, so that the picture stays under the pointer.
void drawWriter(App &app, const OutputsView &view, const ExecuteRequest::Answer &answer) {
  if (answer.execution.outputs[view.chosen].writers.empty())
    return;
  if (!view.element)
    return label("Click an element to see what wrote it.", theme().muted, Font::Small);
  const OpPlace *writer = writerOf(answer.execution, view.chosen, *view.element);
  std::string text =
      formatText(writer ? "[{0}] was written by" : "No op is known to have written [{0}].",
                 llvm::iterator_range(*view.element));
  label(text, theme().muted, Font::Small);
  if (writer) {
    ImGui::SameLine(0, px(4));
    if (link(describe(*writer), Font::Small) && writer->printedLine)
      app.select(answer.step, writer->printedLine);
  }
  probe("writer", writer ? text + " " + describe(*writer) : text);
}

void takeClick(App &app, OutputsView &view, const ExecuteRequest::Answer &answer,
               const PictureView::Click &click) {
  view.element.reset();
  if (!click.hit ||
      click.hint.element.size() != answer.execution.outputs[view.chosen].tensor.shape.size())
    return;
  view.element.emplace(click.hint.element.begin(), click.hint.element.end());
  const OpPlace *writer = writerOf(answer.execution, view.chosen, *view.element);
  if (writer && writer->printedLine && answer.step == app.selection().step)
    app.select(answer.step, writer->printedLine);
}

void drawChosenOutput(App &app, OutputsView &view, const ExecuteRequest::Answer &answer) {
  llvm::ArrayRef<NamedTensor> outputs = answer.execution.outputs;
  auto names = llvm::map_to_vector(
      outputs, [](const NamedTensor &output) { return llvm::StringRef(output.name); });
  if (!view.printed->text().empty() || view.expectedPrinted)
    names.push_back("printed");
  if (names.empty())
    return;
  if (names.size() > 1)
    segmented(names, view.chosen);
  size_t chosen = view.chosen;
  if (chosen < answer.verdict->comparisons.size()) {
    std::string tolerance = "Tolerance: " + describe(answer.verdict->comparisons[chosen].tolerance);
    // Its reason, in parentheses, would push the next link out of a narrow pane.
    if (link(llvm::StringRef(tolerance).split(" (").first, Font::Small))
      app.state<ExecutionState>().view = ResultsView::Inputs;
    probe("tolerance", tolerance);
    tooltip(tolerance);
  }
  if (chosen >= outputs.size()) {
    view.text.draw("printed", view.printed, view.expectedPrinted);
    return;
  }

  std::string stem = fileStem(outputs[chosen].name);
  if (chosen < answer.verdict->comparisons.size())
    alignRight(textWidth("Save .npy", Font::Small));
  if (link("Save .npy", Font::Small))
    saveFile(app, "Save " + outputs[chosen].name, stem + ".npy", npyBytes(outputs[chosen].tensor));
  if (std::exchange(view.drawn, view.chosen) != view.chosen) {
    view.picture.show(viz::outputPicture(answer, chosen), stem);
    view.element.reset();
  }
  if (!isPresenting(app))
    drawWriter(app, view, answer);
  // In a low pane the picture reaches past the bottom, so that its table can be scrolled to.
  constexpr float leastHeight = 410;
  float footer =
      isPresenting(app) ? 0 : std::min(0.F, ImGui::GetContentRegionAvail().y - px(leastHeight));
  if (std::optional<PictureView::Click> click = view.picture.draw(app, "results", footer))
    takeClick(app, view, answer, *click);
}

void drawPane(App &app) {
  auto &state = app.state<ExecutionState>();
  int chosen = static_cast<int>(state.view);
  if (!isPresenting(app))
    segmented({"Outputs", "Inputs", "Value", "Sweep"}, chosen);
  state.view = static_cast<ResultsView>(chosen);
  std::array views{drawOutputs, drawInputs, drawValue, drawSweep};
  if (state.view == ResultsView::Outputs || !drawNotRunnable(app))
    views[chosen](app);
}

Registered<PaneSetter> setter({[](App &app, const LessonPage &page, const StagedPage &staged) {
  app.state<ExecutionState>().view = ResultsView::Outputs;
  return renewForPage<OutputsView>(app, page, staged);
}});

Registered<Pane> pane({.id = "results",
                       .title = "Results",
                       .order = 40,
                       .draw = drawPane,
                       .help = "What the selected step computes, against what the input does"});

} // namespace

void drawOutputs(App &app) {
  Run &run = *app.run();
  auto &state = app.state<ExecutionState>();
  bool checking = drawCheck(app);
  if (drawNotRunnable(app))
    return;
  if (!state.executing(app).running || checking) {
    if (checking)
      emptyState("Running every step", "The timeline gets a mark for each as its verdict arrives.");
    else if (emptyState("Nothing has run yet",
                        "Run compiles the selected step and compares its results with the input's. "
                        "Check does so for every step.",
                        "Run this step"))
      app.execute("run.run");
    return;
  }

  drawDataChoice(app);
  ExecuteRequest request = state.outputsRequest(app);
  const ExecuteRequest::Answer *answer = answerOrProgress(run, request);
  if (!answer)
    return;
  auto &view = app.state<OutputsView>();
  std::string key = encode(std::tuple(run.id(), state.generation, request));
  if (std::exchange(view.answerKey, key) != key)
    adopt(view, *answer);
  drawSummary(request, *answer, run.trace(), isKnownWrong(app, request.step));
  offerLastStep(app, *answer);
  drawChosenOutput(app, view, *answer);
}

} // namespace tilescope::gui
