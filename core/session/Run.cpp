#include "core/session/Run.h"

#include "core/protocol/requests/EventsRequest.h"
#include "core/protocol/requests/ExecuteRequest.h"
#include "core/protocol/requests/LineageRequest.h"
#include "core/protocol/requests/PrintRequest.h"
#include "core/protocol/requests/WhyRequest.h"
#include "core/session/Engines.h"
#include "core/session/Input.h"
#include "core/text/PipelineMarks.h"
#include "core/text/events/EventStream.h"
#include "core/text/structure/TextStep.h"

namespace tilescope {

constexpr size_t repliesKeptPerKind = 16;
/// Ending a request ends its worker, whose steps the next one has to build again.
constexpr double patienceSeconds = 1;

llvm::Expected<std::unique_ptr<Run>> Run::open(Workers &workers, OpenOptions options,
                                               const Run *earlier) {
  if (llvm::Error error = checkInstalled(options.mlir))
    return error;
  llvm::Expected<std::unique_ptr<TraceFeed>> feed =
      openInput(workers, options, earlier ? &earlier->steps : nullptr);
  if (!feed)
    return feed.takeError();
  return std::unique_ptr<Run>(new Run(workers, std::move(options), std::move(*feed)));
}

Run::Run(Workers &workers, OpenOptions options, std::unique_ptr<TraceFeed> feed)
    : workers(workers), opened(std::move(options)), source(std::move(feed)) {
  static std::atomic<uint64_t> runs = 0;
  identity = ++runs;
  poll();
}

bool Run::poll() {
  bool news = source->update(steps);
  // A log gains its capabilities at its end.
  if (news && !steps.program.has(Capability::Passes))
    encodedProgram.reset();
  if (!steps.mlir)
    steps.mlir = opened.mlir.value_or(installedEngines().front());
  // A log that comes through a pipe settles on its engine at its end.
  if (std::exchange(answeringEngine, steps.mlir) != steps.mlir)
    questions.clear();
  if (!opened.entry.empty())
    steps.choice.entry = opened.entry;
  if (opened.against && (news || !steps.against) && steps.against != opened.against)
    steps.against = opened.against;
  news |= std::erase_if(questions, [](const auto &each) { return each.second->abandoned; }) > 0;
  for (auto &[key, owned] : questions) {
    Question &question = *owned;
    if (!question.task)
      continue;
    news |= question.collect();
    if (question.progress().done())
      question.task.reset();
  }
  dropOldQuestions();
  return news;
}

void Run::waitUntil(llvm::function_ref<bool()> finished) {
  while (!finished()) {
    if (watcher)
      watcher->waiting(*this);
    if (!poll())
      workers.waitForNews();
  }
  if (watcher)
    watcher->waitEnded();
}

std::optional<std::string> Run::activity() const {
  if (!source->done())
    return source->activity();
  for (const auto &[key, question] : questions)
    if (question->task)
      return question->progress().activity;
  return std::nullopt;
}

void Run::cancel() {
  source->cancel();
  for (auto &[key, question] : questions)
    if (question->task)
      question->task->cancel();
}

Run::Question &Run::pose(const Key &key, std::unique_ptr<Question> (*make)()) {
  std::unique_ptr<Question> &question = questions[key];
  if (!question)
    question = make();
  uint64_t askedBefore = std::exchange(question->lastAsked, ++askCount);
  question->abandoned = false;
  if (question->task || question->progress().done())
    return *question;

  auto rival = llvm::find_if(questions, [&](const auto &other) {
    return other.second->task && other.first.first == key.first;
  });
  if (rival == questions.end()) {
    if (source->ready() || source->done())
      start(key, *question);
  } else if (rival->second->lastAsked > askedBefore) {
    question->unrivalled = Stopwatch();
  } else if (question->unrivalled.seconds() > patienceSeconds) {
    rival->second->abandoned = true;
  }
  return *question;
}

static bool asksForVerdict(const Task::Order &order) {
  return order.name == CheckRequest::name ||
         (order.name == ExecuteRequest::name && decode<ExecuteRequest>(order.request).compare);
}

static bool followsOps(const Task::Order &order) {
  return order.name == LineageRequest::name || order.name == OriginsRequest::name ||
         order.name == WhyRequest::name;
}

/// The worker has to count the lines of a stitched step as `irAt` shows them.
static std::shared_ptr<const Snapshot> withMark(const Step &step) {
  if (!step.ir || !step.stitched)
    return step.ir;
  return std::make_shared<Snapshot>([ir = step.ir] { return (ir->text() + stitchedMark).str(); });
}

/// Appends what a worker needs to look inside passes that ran elsewhere. A trace that has such a
/// thing is complete, and outlives its tasks.
static void attach(Task::Order &order, const Trace &trace) {
  for (auto [attachment, key] :
       {std::pair(Attachment::Events, eventsKey), std::pair(Attachment::WatchedTool, ownToolKey)})
    if (auto found = trace.kept.find(key); found != trace.kept.end()) {
      order.snapshots.resize(numberOf(attachment, trace.program));
      order.snapshots.push_back(
          std::make_shared<Snapshot>([&text = found->second] { return text; }));
    }
}

void Run::start(const Key &key, Question &question) {
  // A log that is still being written gains passes.
  if (!encodedProgram || encodedPasses != steps.program.passes.size()) {
    encodedProgram = std::make_shared<std::string>(encode(steps.program));
    encodedPasses = steps.program.passes.size();
  }
  Task::Order order{encodedProgram, {}, key.first, key.second, opened.timeoutSeconds};
  order.mlir = steps.mlir;
  if (asksForVerdict(order))
    if (llvm::Error error = checkDeservesVerdict(steps.choice)) {
      question.progress().outcome = toOutcome(std::move(error));
      return;
    }
  if (!steps.program.has(Capability::Passes))
    for (const Step &step : steps.steps)
      order.snapshots.push_back(followsOps(order) ? withMark(step) : step.ir);
  // A log of `After` dumps lacks the input.
  if (auto first = llvm::find_if(order.snapshots, [](const auto &ir) { return ir != nullptr; });
      first != order.snapshots.end())
    order.snapshots.front() = *first;
  attach(order, steps);
  question.task = std::make_unique<Task>(workers, std::move(order));
}

void Run::dropOldQuestions() {
  for (auto kind = questions.begin(); kind != questions.end();) {
    std::vector<decltype(kind)> idle;
    auto next = kind;
    for (; next != questions.end() && next->first.first == kind->first.first; ++next)
      if (!next->second->task)
        idle.push_back(next);
    if (idle.size() > repliesKeptPerKind) {
      llvm::sort(idle, [](auto a, auto b) { return a->second->lastAsked > b->second->lastAsked; });
      for (auto old : llvm::drop_begin(idle, repliesKeptPerKind))
        questions.erase(old);
    }
    kind = next;
  }
  if (printedOnDemand.size() > repliesKeptPerKind)
    std::erase_if(printedOnDemand, [](const auto &entry) { return entry.second.use_count() == 1; });
}

Run::Printed Run::irAt(const StepRef &step) {
  auto settled = [](std::shared_ptr<const Snapshot> ir, Outcome outcome = Finished{}) {
    return Printed{std::move(ir), {.outcome = std::move(outcome)}};
  };
  const Step *traced =
      step.children.empty() && step.index < steps.steps.size() ? &steps.steps[step.index] : nullptr;
  // Stitched text is printed anew where it parses, which gives it the aliases that a live run has.
  bool reprint = traced && traced->ir && traced->stitched && source->done();
  if (step.children.empty() && !reprint) {
    if (traced && traced->ir)
      return settled(traced->ir);
    if (!source->done() && (!traced || traced->status == StepStatus::Pending))
      return {nullptr, {source->activity()}};
    std::string why = traced ? formatText("its status is '{0}'", statusName(traced->status))
                             : "there is no such step";
    if (traced && !steps.program.has(Capability::Passes) && !traced->broke())
      why = "the input does not hold it";
    return settled(nullptr, Failed{formatText("step {0} has no IR: {1}", step.index, why), true});
  }

  if (auto found = printedOnDemand.find(step); found != printedOnDemand.end())
    return settled(found->second);
  PrintRequest request{step};
  const Reply<std::string> &reply = ask(request);
  if (!reply.answer())
    return reprint && reply.done() ? settled(traced->ir) : Printed{nullptr, reply};
  auto ir = printedOnDemand[step] = std::make_shared<Snapshot>(*reply.answer());
  forget(request);
  return settled(ir);
}

} // namespace tilescope
