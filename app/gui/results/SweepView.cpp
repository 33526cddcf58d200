// The Sweep view of the Results pane: the numbers to vary, and the chart of what they gave.
#include "app/gui/pictures/PictureView.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/source/PatchDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/SourceFiles.h"
#include "core/session/queries/Sweeps.h"
#include "viz/results/SweepPicture.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

/// It outlasts the run that made it, so that the chart stays once a candidate is applied.
struct Sweep {
  uint64_t run;
  SweepSpace space;
  SweepRequest request;
  std::vector<SweepRequest::Answer> answers;
  /// The candidate that the current run is, if it is any.
  std::optional<size_t> inUse = 0;
  /// A sweep of one candidate, which the user wants checked, and the index of that one.
  std::optional<std::pair<SweepRequest, size_t>> second;
};

/// The sweeps of one file.
class SweepView {
public:
  void start(App &app) {
    Run &run = *app.run();
    follow(run);
    llvm::Expected<SweepRequest> request =
        sweepRequest(run, app.state<ExecutionState>().settings(app), *space, {.varied = varied()});
    problem = request ? "" : llvm::toString(request.takeError());
    choosing = !problem.empty();
    if (choosing)
      return;
    run.forget(*request);
    sweep = Sweep{run.id(), *space, std::move(*request)};
    charted.reset();
  }

  void draw(App &app) {
    follow(*app.run());
    if (sweep && !choosing)
      drawChart(app);
    else
      drawForm(app);
  }

private:
  void follow(const Run &run) {
    const Trace &trace = run.trace();
    std::string next = encode(std::tuple(run.id(), trace.choice.text, trace.program.passes));
    if (std::exchange(spaceKey, next) == next)
      return;
    space = sweepSpaceOf(run);
    problem.clear();
    charted.reset();
    if (sweep)
      sweep->inUse = candidateInUse(sweep->space, sweep->request.candidates, *space);
  }

  /// As `--vary` has them. An option that is not written has one field for all of its numbers.
  static std::vector<std::string> fieldsOf(const Knob &knob) {
    std::vector<std::string> names;
    for (size_t number = 1; number <= knob.numbers.size(); ++number)
      names.push_back(formatText("{0}.{1}", knob.name, number));
    return names.empty() ? std::vector{knob.name} : names;
  }

  std::vector<std::string> varied() {
    std::vector<std::string> texts;
    for (const Knob &knob : space->knobs)
      for (const std::string &name : fieldsOf(knob))
        if (!llvm::StringRef(typed[name]).trim().empty())
          texts.push_back(name + "=" + typed[name]);
    if (!llvm::StringRef(otherOption).trim().empty())
      texts.push_back(otherOption);
    return texts;
  }

  /// Returns whether Enter was pressed in one of its fields.
  bool drawKnob(size_t index) {
    const Knob &knob = space->knobs[index];
    label(knob.key, 0, Font::Code);
    ImGui::SameLine();
    llvm::StringRef owner = knob.owner;
    owner.consume_front("transform.");
    label(knob.line ? formatText("{0}, line {1}", owner, knob.line) : knob.owner, theme().muted);
    std::vector<std::string> names = fieldsOf(knob);
    float share = ImGui::GetContentRegionAvail().x / names.size() - ImGui::GetStyle().ItemSpacing.x;
    float width = knob.numbers.empty() ? px(320) : std::clamp(share, px(70), px(156));
    bool entered = false;
    for (auto [position, name] : llvm::enumerate(names)) {
      std::string hint = knob.key == "tile-sizes" ? "4x16, 6x64" : "32x32x32, 64x64x256";
      if (!knob.numbers.empty())
        hint = knob.numbers[position].text;
      if (auto leader = knob.numbers.empty() ? std::nullopt : space->leaderOf(index, position))
        hint += formatText(", as on line {0}", space->knobs[leader->knob].line);
      if (position > 0)
        sameLineIfFits(width);
      entered |=
          textField(name.c_str(), hint, typed[name], width, ImGuiInputTextFlags_EnterReturnsTrue);
    }
    return entered;
  }

  void drawForm(App &app) {
    bool starts = button("Start the sweep", Look::Primary);
    if (sweep) {
      ImGui::SameLine();
      choosing = !button("Back to the chart", Look::Quiet);
    }
    if (!problem.empty()) {
      callout(llvm::toUpper(problem.front()) + problem.substr(1) + ".", Tone::Warning);
      probe("sweep problem", problem);
    }
    paragraph(
        "A sweep compiles the input with other numbers, checks the results of each, and times "
        "it. Give values such as 4, 6, 8 or 16..64:16, and every combination is tried. With "
        "none, each size is varied by itself.",
        theme().muted, Font::Small);
    ImGui::BeginChild("numbers");
    for (size_t index = 0; index < space->knobs.size(); ++index)
      starts |= drawKnob(index);
    label("Any other option of a pass", theme().muted);
    starts |= textField("other option", "pass:option=8, 16, 32", otherOption, px(320),
                        ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::EndChild();
    if (starts)
      app.execute("run.sweep");
  }

  void apply(App &app, const SweepRequest::Candidate &candidate) const {
    const Run &run = *app.run();
    std::vector<Source> scripts = scriptsToChange(sweep->space, candidate, *space);
    bool hasNoFile = scripts.size() == 1 && scripts.front().name == space->input.name &&
                     inputPathOf(run).empty();
    if (!scripts.empty() && !hasNoFile)
      return offerPatch(app, candidatePatch(run, sweep->space, candidate));
    OpenOptions options = app.withPipeline(candidate.pipeline);
    if (hasNoFile)
      options.text = scripts.front().bytes;
    app.open(std::move(options));
  }

  /// A sweep checks its first candidate, so one of a single candidate does that one's check.
  void checkAlone(Run &run, size_t index) {
    sweep->second = {sweep->request, index};
    sweep->second->first.candidates = {sweep->request.candidates[index]};
    run.forget(sweep->second->first);
  }

  void takeSecondSweep(App &app) {
    if (!sweep->second)
      return;
    const auto &[request, index] = *sweep->second;
    const Reply<SweepRequest::Answer> &reply = app.run()->ask(request);
    if (!reply.done())
      return;
    SweepRequest::Answer &answer = sweep->answers[index];
    if (reply.answers.empty()) {
      app.report(reply.error());
    } else if (const SweepRequest::Answer &found = reply.answers.front(); found.problem.empty()) {
      std::tie(answer.checked, answer.caveat) = std::pair(true, found.caveat);
    } else {
      answer = found;
    }
    sweep->second.reset();
    charted.reset();
    redrawIn(0);
  }

  void drawApply(App &app) {
    takeSecondSweep(app);
    llvm::ArrayRef<SweepRequest::Answer> answers = sweep->answers;
    const SweepRequest::Answer *best = fastest(answers), *chosen = best;
    const std::optional<viz::Hit> &pinned = chart.viewer()->view().pinned;
    if (pinned && answers[pinned->index.front()].problem.empty())
      chosen = &answers[pinned->index.front()];
    if (chosen && !chosen->checked) {
      if (button(sweep->second ? "Checking…" : "Check this one", Look::Primary,
                 sweep->inUse && !sweep->second))
        checkAlone(*app.run(), chosen - answers.begin());
      ImGui::SameLine();
    } else if (chosen) {
      if (button(chosen == best ? "Apply the best" : "Apply this one", Look::Primary,
                 sweep->inUse && sweep->inUse != size_t(chosen - answers.begin())))
        apply(app, chosen->candidate);
      ImGui::SameLine();
    }
    choosing = button("Choose numbers");
    if (chosen) {
      const SweepRequest::Candidate &candidate = chosen->candidate;
      const std::string &what = candidate.changes.empty() ? candidate.pipeline : candidate.label;
      sameLineIfFits(textWidth(what, Font::Code));
      paragraph(what, theme().muted, Font::Code);
      probe("best", what);
      paragraph(assuranceOf(*chosen), chosen->caveat.empty() ? theme().muted : theme().warning,
                Font::Small);
      probe("assurance", assuranceOf(*chosen));
    }
    if (answers.size() < sweep->request.candidates.size())
      paragraph(formatText("It stopped after {0} of {1} sizes.", answers.size(),
                           sweep->request.candidates.size()),
                theme().warning, Font::Small);
    if (!sweep->inUse) {
      paragraph("The schedule or the pipeline has changed since this sweep.", theme().warning,
                Font::Small);
      probe("sweep outdated");
    }
  }

  void drawChart(App &app) {
    Run &run = *app.run();
    const auto *reply = run.id() == sweep->run ? &run.ask(sweep->request) : nullptr;
    if (reply && reply->answers.size() != sweep->answers.size())
      sweep->answers = reply->answers;
    if (sweep->answers.empty()) {
      choosing = !reply || button("Choose numbers");
      if (reply)
        answerOrProgress(run, sweep->request);
      return;
    }
    if (std::exchange(charted, sweep->answers.size()) != sweep->answers.size())
      chart.show(viz::sweepPicture(sweep->answers, sweep->inUse), "sweep");
    if (reply && !reply->done()) {
      if (button("Stop"))
        run.cancel();
      ImGui::SameLine();
      label(formatText("Timed {0} of {1}", sweep->answers.size(), sweep->request.candidates.size()),
            theme().muted);
    } else {
      drawApply(app);
    }
    chart.draw(app, "sweep");
  }

  /// Of the current run.
  std::optional<SweepSpace> space;
  std::string spaceKey;
  /// What is in the fields, by their names.
  std::map<std::string, std::string> typed;
  std::string otherOption, problem;
  bool choosing = false;

  std::optional<Sweep> sweep;
  PictureView chart;
  /// How many answers the chart has.
  std::optional<size_t> charted;
};

SweepView &viewOf(App &app) {
  return app.state<std::map<std::string, SweepView>>()[app.run()->options().path];
}

} // namespace

void startSweep(App &app) {
  app.pane = "results";
  app.state<ExecutionState>().view = ResultsView::Sweep;
  viewOf(app).start(app);
}

void drawSweep(App &app) { viewOf(app).draw(app); }

} // namespace tilescope::gui
