// The Why pane: what broke a step, and what was tried on the ops that stayed.
#include "app/gui/Extensions.h"
#include "app/gui/inspect/Sections.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/Reasons.h"

namespace tilescope::gui {
namespace {

struct WhyState {
  int tab = 0;
  bool showSilent = false;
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

/// Returns whether there is one to tell of.
bool drawFault(App &app, Run &run, uint32_t step) {
  const auto *fault = run.ask(FaultRequest::about(run.trace(), step)).answer();
  if (!fault || fault->explanation.empty())
    return false;
  const Step &stopped = run.trace().steps[step];
  Tone tone = stopped.broke() ? Tone::Bad : Tone::Warning;
  callout(fault->explanation, stopped.failedAsExpected() ? Tone::Neutral : tone);
  probe("why fault", fault->explanation);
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

/// The reason that a pattern gave in `step`, or else the most useful of any step.
const Attempt &mostTelling(const TriedOp &op, uint32_t step) {
  auto own = llvm::find_if(op.attempts, [&](const Attempt &attempt) {
    return !attempt.reason.empty() && llvm::is_contained(attempt.steps, step);
  });
  return own == op.attempts.end() ? op.attempts.front() : *own;
}

bool readAlike(const TriedOp &a, const TriedOp &b, uint32_t step) {
  auto shown = [&](const TriedOp &op) {
    const Attempt &best = mostTelling(op, step);
    return std::tie(op.op.line, op.op.name, best.pattern, best.reason, best.fired, op.unmet);
  };
  return shown(a) == shown(b);
}

/// Tiling makes many ops of one source line, so those that would read alike are listed once.
void drawOverview(App &app, llvm::StringRef title, llvm::ArrayRef<TriedOp> ops) {
  constexpr size_t listed = 40;
  uint32_t step = app.selection().step.index;
  std::vector<std::pair<const TriedOp *, size_t>> groups;
  size_t unlisted = 0;
  for (const TriedOp &op : ops) {
    auto group =
        llvm::find_if(groups, [&](const auto &each) { return readAlike(*each.first, op, step); });
    if (group != groups.end())
      ++group->second;
    else if (groups.size() < listed)
      groups.emplace_back(&op, 1);
    else
      ++unlisted;
  }
  heading(title);
  probe("why heading", title);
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
  if (unlisted)
    paragraph(formatText("and {0} more. Select any op to see its attempts.", unlisted),
              theme().faint);
}

void drawPatterns(App &app, Run &run) {
  const Trace &trace = run.trace();
  const Selection &selection = app.selection();
  uint32_t last = trace.lastGoodStep(), step = stepReached(trace, selection.step.index);
  bool hasFault = step > 0 && drawFault(app, run, step);
  WhyRequest request = whyRequest(trace, step);
  if (canNameOps(trace, selection.step))
    request.printedLine = selection.line;
  const auto *ops = answerOrProgress(run, request);
  if (!ops)
    return;
  if (request.printedLine && !ops->empty()) {
    drawOp(app, trace, ops->front());
    drawLowerings(app, run, step, selection.line);
  } else if (!ops->empty()) {
    // A pass that broke leaves no valid IR, so its ops are those that it was given.
    bool stayed = step > 0 && ops->front().step == step;
    llvm::StringRef given = step == 0 ? "Ops of the input" : "Ops before this pass";
    if (stayed && !selection.step.children.empty())
      paragraph("These are the ops that the whole pass left. Select the pass to ask about one op.",
                theme().faint, Font::Small);
    drawOverview(app, stayed ? "Ops that stayed" : given, *ops);
  } else if (step <= last || !hasFault) {
    emptyState("No pattern has declined",
               "Patterns that were tried on an op and did not fire show here, with their reasons.");
  }
}

void drawWhy(App &app) {
  Run &run = *app.run();
  if (!run.trace().program.has(Capability::Reasons)) {
    emptyState("These steps cannot be replayed", explainLackOf(Capability::Reasons));
    return;
  }
  if (!run.feed().done()) {
    if (progressView({run.feed().activity()}) == ProgressChoice::Cancel)
      run.cancel();
    return;
  }
  if (run.trace().steps.front().status != StepStatus::Ok || !run.feed().ready()) {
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

Registered<Pane>
    pane({.id = "why",
          .title = "Why",
          .order = 30,
          .draw = drawWhy,
          .help = "Why patterns did not fire on an op, and what it came from and became."});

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
