// What the Outputs view says of a check, above the selected step's results.
#include "app/gui/results/ExecutionState.h"
#include "app/gui/results/SavedResults.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/LinkedText.h"
#include "app/gui/widgets/Widgets.h"
#include "core/text/targets/TextTarget.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {

static void drawProgress(Run &run, const std::string &text) {
  spinner();
  ImGui::SameLine();
  label(text, theme().muted);
  probe("check progress", text);
  alignRight(buttonWidth("Cancel"));
  if (button("Cancel", Look::Quiet))
    run.cancel();
}

/// A run has one vector length, and a check may have tried others.
static void offerLength(App &app, uint32_t svlBits) {
  paragraph(formatText("It was found at a vector length of {0} bits, and this run has {1}.",
                       svlBits, app.run()->trace().program.target.svlBits),
            theme().warning, Font::Small);
  if (!link(formatText("Open it at {0} bits", svlBits), Font::Small))
    return;
  OpenOptions options = currentOptions(*app.run());
  options.target = app.run()->trace().program.target;
  options.target.svlBits = svlBits;
  app.openBeside(std::move(options));
  app.execute("run.check");
}

bool drawNotRunnable(App &app) {
  struct Refusal {
    uint64_t runId = 0;
    std::string why;
  };
  auto &refusal = app.state<Refusal>();
  Run &run = *app.run();
  if (!run.feed().done())
    return false;
  if (std::exchange(refusal.runId, run.id()) != run.id())
    refusal.why = whyNotRun(run.trace());
  if (!refusal.why.empty())
    emptyState("Nothing to run", refusal.why + ".");
  return !refusal.why.empty();
}

bool drawCheck(App &app) {
  Run &run = *app.run();
  const CheckReport *report = checkReport(app);
  const Executing &executing = app.state<ExecutionState>().executing(app);
  if (executing.checkWanted)
    drawProgress(run, "Waiting for the passes");
  else
    drawRecalledCheck(app);
  if (!report)
    return executing.checkWanted;
  const Reply<CheckRequest::Answer> &reply = run.ask(*executing.check);
  if (!reply.done()) {
    drawProgress(run, checkProgress(*executing.check, reply));
    return true;
  }
  Conclusion conclusion = conclusionOf(*report, reply, run.trace());
  std::string text = llvm::join(conclusion.lines, "\n");
  {
    AboutStep about({report->firstFinding().value_or(0)});
    callout(text, conclusion.tone);
  }
  probe("check", text);
  if (!conclusion.evidence.empty()) {
    AboutStep input(StepRef{});
    paragraph(conclusion.evidence, theme().muted, Font::Small);
    probe("evidence", conclusion.evidence);
  }
  if (report->failing && report->failing->svlBits != run.trace().program.target.svlBits)
    offerLength(app, report->failing->svlBits);
  return false;
}

void drawDataChoice(App &app) {
  auto &state = app.state<ExecutionState>();
  const FailingData *failing = state.failingData(app);
  if (!failing)
    return;
  bool &usual = state.executing(app).usualInputs;
  std::string text = usual ? "These are the usual inputs."
                           : "This is the data that failed: " + describe(*failing) + ".";
  paragraph(text, 0, Font::Small);
  probe("data", text);
  llvm::StringRef other = usual ? "Use the data that failed" : "Use the usual inputs";
  sameLineIfFits(textWidth(other, Font::Small));
  if (link(other, Font::Small))
    usual = !usual;
}

} // namespace tilescope::gui
