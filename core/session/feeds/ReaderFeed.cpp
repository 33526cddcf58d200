#include "core/session/feeds/ReaderFeed.h"

#include "core/session/feeds/EngineChoice.h"
#include "core/session/feeds/LiveFeed.h"
#include "core/text/SideEffects.h"

#include <sys/eventfd.h>
#include <unistd.h>

namespace tilescope {
namespace {

class ReaderFeed : public TraceFeed {
public:
  ReaderFeed(Workers &workers, OpenOptions options, std::string activity,
             std::function<ReadResult(const Reading &)> read)
      : workers(workers), options(std::move(options)), doing(std::move(activity)),
        thread([this, read = std::move(read)] { readAll(read); }) {}

  ~ReaderFeed() override {
    eventfd_write(cancelEvent, 1);
    thread.join();
    close(cancelEvent);
  }

  bool update(Trace &trace) override {
    if (live)
      return updateLive(trace);
    if (trace.steps.empty())
      trace = {{.source = {options.path}, .capabilities = {}}, {}, {{"input"}}};
    std::unique_lock lock(mutex);
    News taken = std::exchange(news, {});
    lock.unlock();

    if (taken.source) {
      asReported = taken.source->asReported;
      live = makeLiveFeed(workers, std::move(*taken.source), options, nullptr);
      return updateLive(trace = {});
    }
    if (taken.trace)
      trace = std::move(*taken.trace);
    if (taken.refusal) {
      refused = taken.refusal->message;
      trace.steps.front().status = StepStatus::Failed;
      trace.steps.front().diagnostics.push_back(*taken.refusal);
    }
    hasSteps |= taken.trace.has_value();
    finished |= taken.last;
    return taken.trace || taken.last;
  }

  bool done() const override { return live ? live->done() : finished; }
  bool ready() const override { return live ? live->ready() : hasSteps; }
  void cancel() override { live ? live->cancel() : void(eventfd_write(cancelEvent, 1)); }
  std::string activity() const override { return live ? live->activity() : doing; }
  std::optional<std::string> refusal() const override { return live ? live->refusal() : refused; }

private:
  struct News {
    std::optional<Trace> trace;
    std::optional<SourceFile> source;
    std::optional<Diagnostic> refusal;
    bool last = false;
  };

  bool updateLive(Trace &trace) {
    bool changed = live->update(trace);
    if (!asReported || !live->done() || !live->refusal())
      return changed;
    std::string refusal = *live->refusal();
    llvm::StringRef cause = llvm::StringRef(refusal).rsplit("\nnote: ").second;
    asReported->choice.notes.push_back("the reproducer is shown and not run: " +
                                       (cause.empty() ? refusal : cause.str()));
    asReported->program.dialects = trace.program.dialects;
    asReported->program.target = trace.program.target;
    trace = std::move(*asReported);
    live.reset();
    hasSteps = finished = true;
    return true;
  }

  void post(News next) {
    {
      std::lock_guard lock(mutex);
      news = std::move(next);
    }
    workers.notify();
  }

  void readAll(const std::function<ReadResult(const Reading &)> &read) {
    ReadResult result = read({[&](Trace trace) { post({std::move(trace)}); }, cancelEvent});
    News last{.last = true};
    bool needsTrust = result.errorIsA<NeedsTrust>();
    if (!result)
      last.refusal = {.message = llvm::toString(result.takeError()), .needsTrust = needsTrust};
    else if (auto *trace = std::get_if<Trace>(&*result))
      last.trace = std::move(*trace);
    else
      last.source = std::get<SourceFile>(std::move(*result));
    if (last.trace)
      chooseEngine(*last.trace, options, cancelEvent);
    post(std::move(last));
  }

  Workers &workers;
  OpenOptions options;
  std::string doing;
  std::unique_ptr<TraceFeed> live;
  std::optional<Trace> asReported;
  std::optional<std::string> refused;
  bool hasSteps = false, finished = false;

  int cancelEvent = eventfd(0, EFD_CLOEXEC);
  std::mutex mutex;
  News news;
  std::thread thread;
};

} // namespace

std::unique_ptr<TraceFeed> makeReaderFeed(Workers &workers, const OpenOptions &options,
                                          std::string activity,
                                          std::function<ReadResult(const Reading &)> read) {
  return std::make_unique<ReaderFeed>(workers, options, std::move(activity), std::move(read));
}

} // namespace tilescope
