#include "core/session/LiveFeed.h"

#include "core/model/Wire.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {
namespace {

class LiveFeed : public TraceFeed {
public:
  LiveFeed(Workers &workers, Program initial, const TraceRequest &request, double timeoutSeconds)
      : task(workers, {std::make_shared<std::string>(encode(initial)),
                       {},
                       TraceRequest::name,
                       encode(request),
                       timeoutSeconds}),
        program(std::move(initial)) {}

  bool update(Trace &trace) override {
    if (done())
      return false;
    bool first = trace.steps.empty();
    if (first) {
      trace.program = std::move(program);
      trace.steps.push_back({"input"});
    }
    bool news = task.collect(progress, [&](llvm::StringRef bytes) {
      std::visit([&](auto &&event) { apply(trace, std::forward<decltype(event)>(event)); },
                 decode<TraceRequest::Answer>(bytes));
    });
    if (done())
      finish(trace);
    return first || news;
  }

  bool done() const override { return progress.done(); }
  bool ready() const override { return planned; }
  void cancel() override { task.cancel(); }
  std::string activity() const override { return progress.activity; }
  std::optional<std::string> refusal() const override { return refused; }

private:
  Step &running(Trace &trace) const { return trace.steps[std::min(next, trace.steps.size() - 1)]; }

  void apply(Trace &trace, Planned plan) {
    trace.choice = std::move(plan.choice);
    trace.program.passes = std::move(plan.passes);
    trace.program.dialects = std::move(plan.dialects);
    for (const PassSpec &pass : trace.program.passes)
      trace.steps.push_back({pass.name});
    planned = true;
  }

  void apply(Trace &trace, Diagnostic diagnostic) {
    running(trace).diagnostics.push_back(std::move(diagnostic));
  }

  void apply(Trace &trace, StepEnded ended) {
    Step &step = running(trace);
    step.status = ended.succeeded ? StepStatus::Ok : StepStatus::Failed;
    step.seconds = ended.seconds;
    step.ops = ended.ops;
    step.changed = next > 0 && ended.text;
    if (ended.text)
      latest = std::make_shared<Snapshot>(std::move(*ended.text));
    step.ir = latest;
    step.output = takeOutput();
    ++next;
  }

  std::string takeOutput() {
    return std::exchange(progress.standardOutput, {}) + std::exchange(progress.standardError, {});
  }

  /// Marks the step at which the worker stopped, and those that it never reached.
  void finish(Trace &trace) {
    if (!progress.succeeded()) {
      if (!planned)
        refused = progress.problem();
      if (next < trace.steps.size())
        markStopped(trace.steps[next]);
    }
    for (Step &step : trace.steps)
      if (step.status == StepStatus::Pending)
        step.status = StepStatus::Skipped;
    Step &input = trace.steps.front();
    llvm::StringRef source = trace.program.source.bytes;
    if (!input.ir && !source.contains('\0'))
      input.ir = std::make_shared<Snapshot>(source.str());
  }

  void markStopped(Step &step) {
    step.status =
        std::visit(llvm::makeVisitor([](const Crashed &) { return StepStatus::Crashed; },
                                     [](const TimedOut &) { return StepStatus::Timeout; },
                                     [](const Cancelled &) { return StepStatus::Cancelled; },
                                     [](const auto &) { return StepStatus::Failed; }),
                   *progress.outcome);
    step.output = takeOutput();
    if (step.status != StepStatus::Failed || step.diagnostics.empty())
      step.diagnostics.push_back(
          {step.broke() ? Severity::Error : Severity::Note, progress.problem()});
  }

  Task task;
  Program program;
  Progress progress;
  std::shared_ptr<const Snapshot> latest;
  std::optional<std::string> refused;
  size_t next = 0;
  bool planned = false;
};

} // namespace

std::unique_ptr<TraceFeed> makeLiveFeed(Workers &workers, Program program,
                                        const TraceRequest &request, double timeoutSeconds) {
  return std::make_unique<LiveFeed>(workers, std::move(program), request, timeoutSeconds);
}

} // namespace tilescope
