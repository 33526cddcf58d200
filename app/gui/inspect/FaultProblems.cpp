// Rows of the Problems pane for what broke a pass, and for ops left unlowered.
#include "app/gui/Extensions.h"
#include "app/gui/shell/Files.h"
#include "core/protocol/requests/LineageRequest.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope::gui {
namespace {

void trustAndReopen(App &app) {
  OpenOptions options = currentOptions(*app.run());
  options.trustFile = true;
  app.open(options);
}

void addFault(Run &run, uint32_t step, std::vector<Problem> &rows) {
  const Step &stopped = run.trace().steps[step];
  auto asksForTrust = [](const Diagnostic &each) {
    return llvm::StringRef(each.message).ends_with("pass --trust");
  };
  if (llvm::any_of(stopped.diagnostics, asksForTrust)) {
    rows.push_back({.severity = Severity::Warning,
                    .step = {step},
                    .message = "The file asks for a pass that starts a program or writes a file",
                    .actions = {{"Trust this file and run it", trustAndReopen}}});
    return;
  }
  const auto *fault =
      stopped.broke() ? run.ask(FaultRequest::about(run.trace(), step)).answer() : nullptr;
  if (fault && !fault->explanation.empty())
    rows.push_back({.severity = stopped.failedAsExpected() ? Severity::Note : Severity::Error,
                    .step = fault->child.value_or(StepRef{step}),
                    .message = fault->explanation,
                    .pane = "why"});
}

void addUnlowered(Run &run, uint32_t step, std::vector<Problem> &rows) {
  constexpr size_t listed = 100;
  const auto *ops = run.ask(UnloweredRequest{step}).answer();
  if (!ops)
    return;
  for (const OpOrigin &op : llvm::ArrayRef(*ops).take_front(listed))
    rows.push_back(
        {.severity = Severity::Warning,
         .step = {step},
         .printedLine = op.printedLine,
         .message = op.op.name + " is left unlowered" +
                    (op.origin.name.empty() ? "" : "; it comes from " + op.origin.text()),
         .pane = "why"});
  if (ops->size() > listed)
    rows.push_back({Severity::Note,
                    {step},
                    0,
                    formatText("{0} more ops are left unlowered", ops->size() - listed)});
}

void collect(App &, Run &run, std::vector<Problem> &rows) {
  const Trace &trace = run.trace();
  if (!run.feed().done() || !run.feed().ready() || trace.steps.size() < 2)
    return;
  uint32_t last = trace.lastGoodStep();
  if (last + 1 == trace.steps.size())
    addUnlowered(run, last, rows);
  else if (trace.program.has(Capability::Reasons))
    addFault(run, last + 1, rows);
}

Registered<ProblemSource> source({collect});

} // namespace
} // namespace tilescope::gui
