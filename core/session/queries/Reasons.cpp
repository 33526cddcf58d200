#include "core/session/queries/Reasons.h"

#include "core/protocol/requests/MissesRequest.h"
#include "core/text/PipelineMarks.h"

namespace tilescope {

uint32_t stepReached(const Trace &trace, uint32_t step) {
  return std::min(step, trace.lastGoodStep() + 1);
}

bool canNameOps(const Trace &trace, const StepRef &step) {
  return step.children.empty() && step.index <= trace.lastGoodStep();
}

WhyRequest whyRequest(const Trace &trace, uint32_t step) {
  uint32_t last = trace.lastGoodStep();
  if (step == 0)
    return {.step = last, .inputOps = true, .through = last};
  step = stepReached(trace, step);
  // A log may tell of a pass's patterns and not hold its IR.
  bool ended = step < trace.steps.size() && (trace.steps[step].status == StepStatus::Failed ||
                                             trace.steps[step].status == StepStatus::Ok);
  return {.step = ended ? step : std::min(step, last), .through = last};
}

static bool hasEnded(const Run &run) { return run.feed().done() && run.feed().ready(); }

std::optional<FaultRequest> faultRequest(const Run &run) {
  const Trace &trace = run.trace();
  uint32_t step = trace.lastGoodStep() + 1;
  if (!hasEnded(run) || !trace.program.has(Capability::Reasons) || step >= trace.steps.size())
    return std::nullopt;
  if (!trace.steps[step].broke() || trace.steps[step].needsTrust())
    return std::nullopt;
  return FaultRequest::about(trace, step);
}

std::optional<UnloweredRequest> unloweredRequest(const Run &run) {
  const Trace &trace = run.trace();
  uint32_t last = trace.lastGoodStep();
  if (!hasEnded(run) || last + 1 != trace.steps.size() || trace.steps[last].broke())
    return std::nullopt;
  const std::shared_ptr<const Snapshot> &ir = trace.steps[last].ir;
  bool loweringBegun = ir && ir->text().contains("llvm.func");
  return loweringBegun ? std::optional(UnloweredRequest{last}) : std::nullopt;
}

std::vector<OpOrigin> awaitUnlowered(Run &run) {
  std::optional<UnloweredRequest> request = unloweredRequest(run);
  const std::vector<OpOrigin> *ops = request ? run.await(*request).answer() : nullptr;
  return ops ? *ops : std::vector<OpOrigin>();
}

std::string describeUnlowered(const OpOrigin &op) {
  std::string origin = op.origin.name.empty() ? "" : "; it comes from " + op.origin.text();
  return op.op.name + " is left unlowered" + origin;
}

llvm::Expected<std::vector<Diagnostic>> awaitMisses(Run &run, uint32_t step) {
  const Trace &trace = run.trace();
  if (!trace.program.has(Capability::Passes))
    return missesIn(trace);
  return run.answerTo(MissesRequest{trace.choice.text, step});
}

} // namespace tilescope
