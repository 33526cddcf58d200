// The Why pane: what broke a step, why MLIR decided as it did, and what was tried on the ops that
// stayed.
#include "app/gui/Extensions.h"
#include "app/gui/inspect/CauseCards.h"
#include "app/gui/inspect/Sections.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/OwnTool.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/WhyOutline.h"

namespace tilescope::gui {
namespace {

struct WhyState {
  int tab = 0;
  bool showSilent = false;
  bool showBystanders = false;
};

void drawAttempt(App &app, const Trace &trace, const Attempt &attempt) {
  ImGui::PushID(&attempt);
  paragraph(attempt.pattern, theme().op, Font::Code);
  ImGui::Indent(px(12));
  ImU32 unfired = attempt.reason.empty() ? theme().faint : 0;
  paragraph(attempt.outcome(), attempt.fired ? theme().good : unfired);
  probe("reason of " + attempt.pattern, attempt.outcome());
  if (link(attempt.when(trace), Font::Small))
    app.stepTo({attempt.steps.front()});
  ImGui::Unindent(px(12));
  ImGui::PopID();
}

/// Attempts without a reason stay behind a link while there are better ones.
void drawAttempts(App &app, const Trace &trace, llvm::ArrayRef<Attempt> attempts) {
  auto telling =
      attempts.take_while([](const Attempt &each) { return each.fired || !each.reason.empty(); });
  bool &showSilent = app.state<WhyState>().showSilent;
  bool all = showSilent || telling.empty() || attempts.size() <= telling.size() + 1;
  for (const Attempt &attempt : all ? attempts : telling)
    drawAttempt(app, trace, attempt);
  if (!all &&
      link(formatText("{0} more patterns gave no reason", attempts.size() - telling.size())))
    showSilent = true;
}

/// Returns whether there is one to tell of. A cause that has `told` it leaves only the way to its
/// place.
bool drawFault(App &app, Run &run, uint32_t step, bool told) {
  const auto *fault = run.ask(FaultRequest::about(run.trace(), step)).answer();
  if (!fault || fault->explanation.empty())
    return false;
  const Step &stopped = run.trace().steps[step];
  Tone tone = stopped.broke() ? Tone::Bad : Tone::Warning;
  if (!told) {
    callout(fault->explanation, stopped.failedAsExpected() ? Tone::Neutral : tone);
    probe("why fault", fault->explanation);
  }
  if (fault->child && button("Go to step " + fault->child->text()))
    app.stepTo(*fault->child);
  drawAttempts(app, run.trace(), fault->attempts);
  ImGui::Spacing();
  return true;
}

void drawOp(App &app, const Trace &trace, const TriedOp &op) {
  heading(op.op.text());
  for (const std::string &requirement : op.unmet)
    callout(requirement, Tone::Warning);
  if (op.attempts.empty())
    paragraph("No pattern has been tried on this op up to this step.", theme().muted);
  drawAttempts(app, trace, op.attempts);
}

void drawOverview(App &app, llvm::StringRef title, const OpOutline &outline) {
  constexpr size_t listed = 40;
  uint32_t step = app.selection().step.index;
  auto groups = llvm::ArrayRef(outline.groups).take_front(listed);
  if (!groups.empty()) {
    heading(title);
    probe("why heading", title);
  }
  for (auto [first, count] : groups) {
    const TriedOp &op = *first;
    ImGui::PushID(&op);
    if (link(op.op.text(), Font::Code))
      app.select({op.step}, op.printedLine);
    if (count > 1) {
      std::string others = formatText("and {0} like it", count - 1);
      sameLineIfFits(textWidth(others, Font::Small));
      label(others, theme().faint, Font::Small);
      probe("others like " + op.op.text(), others);
    }
    ImGui::Indent(px(12));
    const Attempt &best = mostTelling(op, step);
    paragraph(best.pattern + ": " + best.outcome(),
              best.reason.empty() ? theme().faint : theme().muted);
    for (const std::string &requirement : op.unmet)
      paragraph(requirement, theme().warning);
    ImGui::Unindent(px(12));
    ImGui::PopID();
  }
  if (size_t unlisted = outline.groups.size() - groups.size())
    paragraph(formatText("and {0} more. Select any op to see its attempts.", unlisted),
              theme().faint);
  else if (outline.bystanders &&
           link("Show " + describeBystanders(outline.bystanders), Font::Small))
    app.state<WhyState>().showBystanders = true;
}

/// The heading of the ops that were tried up to `step`.
llvm::StringRef titleOf(llvm::ArrayRef<TriedOp> ops, uint32_t step) {
  // A pass that broke leaves no valid IR, so its ops are those that it was given.
  if (step == 0)
    return "Ops of the input";
  return !ops.empty() && ops.front().step == step ? "Ops that stayed" : "Ops before this pass";
}

void drawPatterns(App &app, Run &run) {
  const Trace &trace = run.trace();
  const Selection &selection = app.selection();
  uint32_t last = trace.lastGoodStep(), step = stepReached(trace, selection.step.index);
  WhyRequest request = whyRequest(trace, step);
  if (canNameOps(trace, selection.step))
    request.printedLine = selection.line;
  if (std::string unheard = explainUnheardReasons(trace); !unheard.empty()) {
    callout(unheard, Tone::Neutral);
    probe("why unheard", unheard);
  }
  const auto *ops = run.ask(request).answer();
  bool aboutOneOp = request.printedLine && ops && !ops->empty();

  std::vector<const RootCause *> causes;
  const auto *found = run.ask(causesRequest(trace, trace.steps.size() - 1)).answer();
  if (found && !request.printedLine)
    causes = causesAt(*found, step);
  else if (found && aboutOneOp && ops->front().op.line)
    causes = causesAt(*found, step, ops->front().op.line);
  bool fatal = !causes.empty() && causes.front()->fatal;
  if (fatal)
    drawCauses(app, trace, causes);
  bool hasFault = step > 0 && drawFault(app, run, step, fatal);
  if (!answerOrProgress(run, request))
    return;

  OpOutline outline = outlineOps(*ops, causes, step, app.state<WhyState>().showBystanders);
  if (!fatal && !outline.beforeCauses)
    drawCauses(app, trace, causes);
  if (aboutOneOp) {
    drawOp(app, trace, ops->front());
    drawLowerings(app, run, step, selection.line);
  } else if (!ops->empty()) {
    if (ops->front().step == step && !selection.step.children.empty())
      paragraph("These are the ops that the whole pass left. Select the pass to ask about one op.",
                theme().faint, Font::Small);
    drawOverview(app, titleOf(*ops, step), outline);
  } else if (causes.empty() && (step <= last || !hasFault)) {
    emptyState("No pattern has declined",
               "Patterns that were tried on an op and did not fire show here, with their reasons.");
  }
  if (outline.beforeCauses)
    drawCauses(app, trace, causes);
  if (found && !found->cutShort.empty())
    paragraph("Some causes may be missing: " + found->cutShort, theme().faint, Font::Small);
}

void drawWhy(App &app) {
  Run &run = *app.run();
  if (!run.feed().done()) {
    if (progressView({run.feed().activity()}) == ProgressChoice::Cancel)
      run.cancel();
    return;
  }
  const Program &program = run.trace().program;
  if (!program.has(Capability::Rewrites)) {
    emptyState("These steps cannot be replayed", explainLackOf(Capability::Reasons));
    return;
  }
  // A log may lack its input.
  if ((program.has(Capability::Passes) && run.trace().steps.front().status != StepStatus::Ok) ||
      !run.feed().ready()) {
    emptyState("No pass has run",
               "Once the file and its pipeline load, this says why patterns did not fire.");
    return;
  }
  int &tab = app.state<WhyState>().tab;
  segmented({"Patterns", "Lineage"}, tab);
  ImGui::Spacing();
  if (tab == 0)
    drawPatterns(app, run);
  else
    drawLineage(app, run);
}

std::function<void(App &)> showTab(int tab) {
  return [tab](App &app) {
    app.pane = "why";
    app.state<WhyState>().tab = tab;
  };
}

Registered<PaneSetter> setter({renewForPage<WhyState>});
Registered<Pane>
    pane({.id = "why",
          .title = "Why",
          .order = 30,
          .draw = drawWhy,
          .help = "Why an op was not rewritten, vectorized or fused, why a buffer was copied, "
                  "and what an op came from and became."});

Commands commands{{.id = "why.patterns",
                   .menu = "View",
                   .title = "Why did this op stay?",
                   .run = showTab(0),
                   .order = 700,
                   .inContextMenu = true},
                  {.id = "why.lineage",
                   .menu = "View",
                   .title = "Lineage of this op",
                   .run = showTab(1),
                   .order = 701,
                   .inContextMenu = true}};

} // namespace
} // namespace tilescope::gui
