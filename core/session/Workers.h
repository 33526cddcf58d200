#pragma once

#include "core/base/Wire.h"
#include "core/model/Snapshot.h"
#include "core/protocol/Channel.h"
#include "core/session/Reply.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace tilescope {

class WorkerProcess;

/// Keeps workers between requests, since each remembers the IR that it has already built.
class Workers {
public:
  /// `wake` is called, on another thread, whenever a task has news.
  explicit Workers(std::function<void()> wake = {});
  ~Workers();

  /// Ends the workers that are not busy.
  void dropIdle();
  /// Tells the owning thread that there is news. Any thread may call it.
  void notify();
  /// Blocks until `notify` has been called since the last wait, or for a tenth of a second.
  void waitForNews();

private:
  friend class Task;
  /// Null where none of that engine is idle.
  std::unique_ptr<WorkerProcess> take(uint32_t mlir);
  void giveBack(std::unique_ptr<WorkerProcess> worker);

  std::function<void()> wake;
  std::mutex mutex;
  std::condition_variable newsArrived;
  bool news = false;
  std::vector<std::unique_ptr<WorkerProcess>> idle;
  std::atomic<int> busy = 0;
};

/// A request on its way through a worker. Destroying it cancels it.
class Task {
public:
  struct Order {
    /// The encoded `Program`.
    std::shared_ptr<const std::string> program;
    /// The steps' texts, for a program that cannot be replayed.
    std::vector<std::shared_ptr<const Snapshot>> snapshots;
    std::string name, request;
    double timeoutSeconds = 0;
    /// Whether it needs a process in which no pass has run yet.
    bool freshWorker = false;
    /// The engine; 0 for the first that is installed.
    uint32_t mlir = 0;
  };

  Task(Workers &workers, Order order);
  ~Task();

  void cancel();
  /// Brings `progress` up to date, and calls `take` with each answer in its turn. An answer that is
  /// damaged fails the task. Returns whether there was any news.
  template <class Answer>
  bool collect(Progress &progress, llvm::function_ref<void(Answer)> take) {
    return collectBytes(progress, [&](llvm::StringRef bytes) {
      llvm::Expected<Answer> answer = tryDecode<Answer>(bytes);
      if (answer)
        take(std::move(*answer));
      return answer.takeError();
    });
  }

private:
  enum class NewsKind { Activity, Answer, StandardOutput, StandardError, Outcome };
  bool collectBytes(Progress &progress, llvm::function_ref<llvm::Error(llvm::StringRef)> take);
  Outcome shakeHands(WorkerProcess &worker, double timeoutSeconds);
  /// Null where a new worker is the quicker way.
  std::unique_ptr<WorkerProcess> usedWorker(const Order &order, uint32_t mlir);
  Outcome serve(const Order &order);
  Outcome listen(WorkerProcess &worker, llvm::function_ref<void(Packet)> onPacket,
                 double timeoutSeconds);
  void post(NewsKind kind, std::string bytes);

  Workers &workers;
  int cancelEvent;
  std::mutex mutex;
  std::vector<std::pair<NewsKind, std::string>> inbox;
  std::thread thread;
};

} // namespace tilescope
