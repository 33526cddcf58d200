#include "core/session/feeds/LiveFeed.h"

#include "core/protocol/requests/TraceRequest.h"
#include "core/session/Engines.h"
#include "core/session/feeds/EngineChoice.h"
#include "core/text/LoadFailure.h"
#include "core/text/PipelineMarks.h"
#include "core/text/targets/TextTarget.h"

namespace tilescope {
namespace {

/// The steps of `earlier` that a run of `program` could take over.
std::vector<Step> reusableSteps(const Trace *earlier, const Program &program) {
  if (!earlier || !earlier->program.has(Capability::Passes) ||
      earlier->program.source != program.source || earlier->program.dialects != program.dialects)
    return {};
  // MLIR names the strings that a program prints by a counter that lasts as long as its process.
  if (llvm::StringRef(program.source.bytes).contains("print str"))
    return {};
  return llvm::ArrayRef(earlier->steps).take_while([](const Step &step) {
    return step.status == StepStatus::Ok && step.ir;
  });
}

bool isError(const Diagnostic &diagnostic) { return diagnostic.severity == Severity::Error; }

class LiveFeed : public TraceFeed {
public:
  LiveFeed(Workers &workers, SourceFile source, const OpenOptions &options, const Trace *earlier)
      : workers(workers), file(std::move(source)), engines(options.mlir),
        reusable(reusableSteps(earlier, file.program)),
        request{file.pipeline, file.runLine, options.through, std::nullopt, options.interactive},
        order{.program = std::make_shared<std::string>(encode(file.program)),
              .name = TraceRequest::name,
              .timeoutSeconds = options.timeoutSeconds},
        mayReadAsText(options.pipeline.value_or("none") == "none" && !file.asReported),
        acceptsAnySyntax(options.asText) {
    if (!reusable.empty())
      earlierPasses = llvm::ArrayRef(earlier->program.passes).take_front(reusable.size() - 1);
    earlierEngine = earlier ? earlier->mlir : 0;
    start();
  }

  bool update(Trace &trace) override {
    if (done())
      return false;
    bool first = trace.steps.empty();
    if (first)
      trace = {.program = std::move(file.program),
               .choice = std::move(file.choice),
               .steps = {{"input"}},
               .against = std::move(file.against),
               .findings = std::move(file.findings),
               .kept = std::move(file.kept)};
    bool news = task->collect<TraceRequest::Answer>(progress, [&](TraceRequest::Answer answer) {
      if (!passedOver)
        std::visit([&](auto &event) { apply(trace, std::move(event)); }, answer);
    });
    if (std::optional<uint64_t> reach = shortfall(trace); reach && engines.moveOn(*reach))
      startOnNextEngine(trace);
    trace.mlir = engines.current();
    if (done() && printed < ended && !request.inOrder &&
        !std::holds_alternative<Cancelled>(*progress.outcome))
      startAgainInOrder(trace);
    if (done())
      finish(trace);
    return first || news;
  }

  bool done() const override { return progress.done(); }
  bool ready() const override { return planned; }
  void cancel() override { task->cancel(); }
  std::string activity() const override { return progress.activity; }
  std::optional<std::string> refusal() const override { return refused; }

private:
  void start() {
    order.mlir = engines.current();
    request.earlier =
        order.mlir == earlierEngine && !request.inOrder ? earlierPasses : std::nullopt;
    order.request = encode(request);
    order.freshWorker = !request.earlier;
    expectations = file.expectations;
    task.emplace(workers, order);
  }

  /// How far the engine has got, where it has turned out that it cannot run the file.
  std::optional<uint64_t> shortfall(const Trace &trace) const {
    if (passedOver)
      return EngineSearch::foundOtherPipeline;
    if (!done() || planned || !std::holds_alternative<Failed>(*progress.outcome))
      return std::nullopt;
    Step input = trace.steps.front();
    if (input.status == StepStatus::Ok || llvm::none_of(input.diagnostics, isError))
      return EngineSearch::loadedInput;
    input.status = StepStatus::Failed;
    if (input.failedAsExpected())
      return std::nullopt;
    return llvm::find_if(input.diagnostics, isError)->position.line;
  }

  void startOnNextEngine(Trace &trace) {
    trace.steps = {{"input"}};
    ended = printed = 0;
    early.clear();
    progress = {};
    passedOver = false;
    start();
  }

  /// A step that was to be verified on the side has no text. It may be invalid, and so nothing
  /// after it counts.
  void startAgainInOrder(Trace &trace) {
    kept = printed;
    for (Step &step : llvm::drop_begin(trace.steps, kept))
      step = {step.name};
    ended = printed = 0;
    early.clear();
    progress = {};
    request.inOrder = true;
    start();
  }

  static Step &stepAt(Trace &trace, size_t index) {
    return trace.steps[std::min(index, trace.steps.size() - 1)];
  }

  void apply(Trace &trace, Planned plan) {
    passedOver = !planned && plan.choice.reason == substituteReason && !engines.isFinal();
    if (passedOver || std::exchange(planned, true))
      return;
    if (std::string note = engines.note(); !note.empty())
      trace.choice.notes.push_back(note);
    trace.choice.text = std::move(plan.choice.text);
    // The worker never hears of a RUN line that could not be read. A reproducer goes before it.
    if (trace.choice.reason != substituteReason || plan.choice.reason == reproducerReason)
      trace.choice.reason = std::move(plan.choice.reason);
    llvm::append_range(trace.choice.notes, plan.choice.notes);
    trace.program.passes = std::move(plan.passes);
    for (const PassSpec &pass : trace.program.passes)
      trace.steps.push_back({pass.name});
    ended = printed = plan.reusedSteps;
    std::move(reusable.begin(), reusable.begin() + plan.reusedSteps, trace.steps.begin());
    reusable.clear();
  }

  void apply(Trace &trace, Diagnostic diagnostic) {
    auto foretold = llvm::find_if(
        expectations, [&](const Expectation &each) { return each.matches(diagnostic); });
    diagnostic.expected = foretold != expectations.end();
    if (diagnostic.expected)
      expectations.erase(foretold);
    if (ended >= kept)
      stepAt(trace, ended).diagnostics.push_back(std::move(diagnostic));
  }

  void apply(Trace &trace, PassEnded event) {
    Step &step = stepAt(trace, ended++);
    step.seconds = event.seconds;
    step.output = takeOutput();
    if (!event.succeeded)
      step.status = StepStatus::Failed;
  }

  void apply(Trace &trace, StepPrinted event) {
    early[event.step] = std::move(event);
    for (; auto next = early.extract(printed); ++printed)
      if (printed >= kept)
        giveText(trace, std::move(next.mapped()));
  }

  void giveText(Trace &trace, StepPrinted event) {
    const Step *previous = printed ? &stepAt(trace, printed - 1) : nullptr;
    Step &step = stepAt(trace, printed);
    if (previous && (event.text.empty() || previous->ir->text() == event.text)) {
      step.ops = previous->ops;
      step.ir = previous->ir;
    } else {
      step.changed = previous != nullptr;
      step.ops = event.ops;
      step.ir = std::make_shared<Snapshot>(std::move(event.text));
    }
    if (step.status == StepStatus::Pending)
      step.status = StepStatus::Ok;
  }

  std::string takeOutput() {
    std::string taken;
    for (std::string *stream : {&progress.standardOutput, &progress.standardError}) {
      auto [own, later] = llvm::StringRef(*stream).split(endOfPassOutput);
      taken += own;
      *stream = later.str();
    }
    return taken;
  }

  /// Marks the step at which the worker stopped, and those that it never reached.
  void finish(Trace &trace) {
    Step &input = trace.steps.front();
    if (!progress.succeeded()) {
      size_t stopped = std::holds_alternative<Cancelled>(*progress.outcome) ? printed : ended;
      stopped = std::max(stopped, kept);
      if (stopped < trace.steps.size() || printed < ended)
        markStopped(stepAt(trace, stopped));
    }
    for (Step &step : trace.steps)
      if (step.status == StepStatus::Pending)
        step.status = StepStatus::Skipped;
    if (!input.ir && !isBytecode(trace.program.source.bytes))
      input.ir = std::make_shared<Snapshot>(trace.program.source.bytes);
    if (!progress.succeeded() && !planned)
      refuse(trace);
    if (progress.succeeded() && trace.steps.back().status == StepStatus::Ok &&
        trace.choice.text == file.runLine)
      for (const Expectation &unmet : expectations)
        trace.steps.back().diagnostics.push_back(
            {Severity::Warning,
             formatText("the expected {0} \"{1}\" did not come", severityName(unmet.severity),
                        unmet.text),
             {trace.program.source.name, unmet.line, 1}});
  }

  void markStopped(Step &step) {
    if (step.status == StepStatus::Pending)
      step.status = statusAfter(*progress.outcome);
    if (const auto *timedOut = std::get_if<TimedOut>(&*progress.outcome))
      step.seconds = timedOut->seconds;
    step.output += takeOutput();
    if (step.status != StepStatus::Failed || step.diagnostics.empty())
      step.diagnostics.push_back(
          {step.broke() ? Severity::Error : Severity::Note, progress.problem()});
  }

  /// Nothing where the other engine has had its turn.
  std::string engineAdvice(llvm::StringRef cause) const {
    bool newer = cause.contains("a newer MLIR");
    if (engines.hasTriedOthers() || (!newer && !cause.contains("an older MLIR")))
      return "";
    return adviceOnEngine(engines.current(), newer);
  }

  void refuse(Trace &trace) {
    Step &input = trace.steps.front();
    if (input.failedAsExpected())
      return;
    refused = progress.problem();
    if (input.status != StepStatus::Failed)
      return;
    Diagnostic &error = input.diagnostics.front();
    llvm::StringRef nextLine = input.ir ? input.ir->line(error.position.line + 1) : "";
    std::string cause = explainLoadFailure(error, nextLine, trace.mlir);
    if (std::string advice = engineAdvice(cause); !advice.empty())
      cause += "; " + advice;
    if (mayReadAsText && input.ir && error.position.line && readAsText(trace, cause))
      return;
    if (!cause.empty()) {
      *refused += "\nnote: " + cause;
      error.notes.insert(error.notes.begin(), cause);
    }
  }

  /// IR of another project or another MLIR is no failure, as long as it hangs together.
  bool readAsText(Trace &trace, const std::string &cause) {
    Step &input = trace.steps.front();
    std::string notRun = whyNotRun(input.ir->text());
    if (!acceptsAnySyntax && !isOfOtherMlir(cause))
      return false;
    Structure structure = readStructure(input.ir->text());
    if (!structure.flaw.empty()) {
      *refused += "\nnote: it cannot be read as text either, since " + structure.flaw;
      input.diagnostics.front().notes.push_back("it cannot be read as text either, since " +
                                                structure.flaw);
      return false;
    }
    const Diagnostic &error = input.diagnostics.front();
    std::string why = !cause.empty() ? cause
                                     : formatText("MLIR {0} rejects line {1}: {2}", trace.mlir,
                                                  error.position.line, error.message);
    trace.choice.notes.push_back(
        notRun.empty() ? "the file is read as text, and no pass runs on it: " + why : notRun);
    trace.choice.reason = readAsTextReason;
    trace.program.capabilities.clear();
    input = {.name = input.name,
             .status = StepStatus::Ok,
             .ops = structure.ops.size() - 1,
             .ir = input.ir};
    refused.reset();
    return true;
  }

  Workers &workers;
  SourceFile file;
  EngineSearch engines;
  /// The steps of an earlier run, with its passes and its engine.
  std::vector<Step> reusable;
  std::optional<std::vector<PassSpec>> earlierPasses;
  uint32_t earlierEngine = 0;
  TraceRequest request;
  Task::Order order;
  /// False where the user asks for passes, or a compiler's own account of them can be shown.
  bool mayReadAsText;
  bool acceptsAnySyntax;
  /// Those that no diagnostic has met yet.
  std::vector<Expectation> expectations;
  /// Texts that have overtaken an earlier step's.
  std::map<size_t, StepPrinted> early;
  std::optional<Task> task;
  Progress progress;
  std::optional<std::string> refused;
  /// How many steps have their outcome, and how many their text.
  size_t ended = 0, printed = 0;
  /// How many steps stand from before the run was started again.
  size_t kept = 0;
  bool planned = false;
  /// Whether the engine has put another pipeline in place of the file's, which the next may know.
  bool passedOver = false;
};

} // namespace

std::unique_ptr<TraceFeed> makeLiveFeed(Workers &workers, SourceFile file,
                                        const OpenOptions &options, const Trace *earlier) {
  return std::make_unique<LiveFeed>(workers, std::move(file), options, earlier);
}

} // namespace tilescope
