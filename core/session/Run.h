#pragma once

#include "core/base/Error.h"
#include "core/base/Stopwatch.h"
#include "core/model/StepRef.h"
#include "core/model/Trace.h"
#include "core/session/OpenOptions.h"
#include "core/session/TraceFeed.h"
#include "core/session/Workers.h"

#include <map>

namespace tilescope {

class Run;

/// Hears of the calls that block on a run.
class WaitWatcher {
public:
  virtual ~WaitWatcher() = default;
  /// Called at least ten times a second. It may cancel the run.
  virtual void waiting(Run &run) = 0;
  virtual void waitEnded() = 0;
};

/// One input taken through one pipeline: its trace, and the workers' answers about it. It belongs
/// to one thread, and changes only inside that thread's calls.
class Run {
public:
  /// Starts loading and tracing in the background. Steps that are as in the `earlier` run are taken
  /// over.
  static llvm::Expected<std::unique_ptr<Run>> open(Workers &workers, OpenOptions options,
                                                   const Run *earlier = nullptr);

  const OpenOptions &options() const { return opened; }
  const Trace &trace() const { return steps; }
  const TraceFeed &feed() const { return *source; }
  /// No other run of this process has the same id, so views can key their caches on it.
  uint64_t id() const { return identity; }

  /// Takes in what the workers have sent. Returns whether anything changed.
  bool poll();
  /// Polls until `finished` holds.
  void waitUntil(llvm::function_ref<bool()> finished);
  /// `next` must outlive all waits.
  void watchWaits(WaitWatcher &next) { watcher = &next; }
  /// What the workers are doing for this run, or nothing.
  std::optional<std::string> activity() const;
  /// Stops all of that. What has arrived stays.
  void cancel();

  /// The reply to `request` so far, without waiting; call it every frame. Equal requests share one
  /// reply. One request of each kind runs at a time, and another starts only if it is still being
  /// asked for by then. One that nobody asks for any more gives way to it after a second. Only the
  /// most recently used replies of a kind are kept, so keep no reference past the next `poll`.
  template <class Request>
  const Reply<typename Request::Answer> &ask(const Request &request) {
    using Typed = TypedQuestion<typename Request::Answer>;
    auto make = []() -> std::unique_ptr<Question> { return std::make_unique<Typed>(); };
    return static_cast<Typed &>(pose({Request::name, encode(request)}, make)).reply;
  }

  /// Blocks until the reply is done.
  template <class Request>
  const Reply<typename Request::Answer> &await(const Request &request) {
    waitUntil([&] { return ask(request).done(); });
    return ask(request);
  }

  /// Blocks for the answer to a request that has just one.
  template <class Request>
  llvm::Expected<typename Request::Answer> answerTo(const Request &request) {
    const auto &reply = await(request);
    if (llvm::Error error = reply.error())
      return error;
    if (!reply.answer())
      return makeError("the worker gave no answer to '{0}'", Request::name);
    return *reply.answer();
  }

  /// Drops the reply, so that asking again does the work again.
  template <class Request>
  void forget(const Request &request) {
    questions.erase({Request::name, encode(request)});
  }

  /// The printed IR at `step`, without waiting. `ir` is null until `progress` has succeeded.
  struct Printed {
    std::shared_ptr<const Snapshot> ir;
    Progress progress;
  };
  Printed irAt(const StepRef &step);

private:
  struct Question {
    virtual ~Question() = default;
    virtual Progress &progress() = 0;
    virtual bool collect() = 0;
    std::unique_ptr<Task> task;
    uint64_t lastAsked = 0;
    /// For how long it has waited for one of its kind that was not asked for meanwhile.
    Stopwatch unrivalled;
    bool abandoned = false;
  };
  template <class Answer>
  struct TypedQuestion : Question {
    Progress &progress() override { return reply; }
    bool collect() override {
      auto keep = [&](Answer answer) { reply.answers.push_back(std::move(answer)); };
      return task->collect<Answer>(reply, keep);
    }
    Reply<Answer> reply;
  };
  /// A request's name and its encoding.
  using Key = std::pair<std::string, std::string>;

  Run(Workers &workers, OpenOptions options, std::unique_ptr<TraceFeed> feed);
  Question &pose(const Key &key, std::unique_ptr<Question> (*make)());
  void start(const Key &key, Question &question);
  void dropOldQuestions();

  Workers &workers;
  OpenOptions opened;
  std::unique_ptr<TraceFeed> source;
  Trace steps;
  uint64_t identity;
  std::shared_ptr<const std::string> encodedProgram;
  size_t encodedPasses = 0;
  std::map<Key, std::unique_ptr<Question>> questions;
  /// The engine that those were put to.
  uint32_t answeringEngine = 0;
  std::map<StepRef, std::shared_ptr<const Snapshot>> printedOnDemand;
  uint64_t askCount = 0;
  WaitWatcher *watcher = nullptr;
};

} // namespace tilescope
