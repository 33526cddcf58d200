#include "core/session/Workers.h"

#include "core/base/Stopwatch.h"
#include "core/model/Weights.h"
#include "core/protocol/requests/TraceRequest.h"
#include "core/session/Engines.h"
#include "core/session/WorkerProcess.h"

#include "llvm/ADT/ScopeExit.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace tilescope {

constexpr size_t idleWorkerLimit = 3;

Workers::Workers(std::function<void()> wake) : wake(std::move(wake)) {}
Workers::~Workers() = default;

void Workers::dropIdle() {
  std::lock_guard lock(mutex);
  idle.clear();
}

void Workers::notify() {
  {
    std::lock_guard lock(mutex);
    news = true;
  }
  newsArrived.notify_one();
  if (wake)
    wake();
}

void Workers::waitForNews() {
  std::unique_lock lock(mutex);
  newsArrived.wait_for(lock, std::chrono::milliseconds(100),
                       [&] { return std::exchange(news, false); });
}

std::unique_ptr<WorkerProcess> Workers::take(uint32_t mlir) {
  std::lock_guard lock(mutex);
  auto best = std::ranges::max_element(
      idle, {}, [&](const auto &each) { return std::pair(each->mlir == mlir, each->lastTrace); });
  if (best == idle.end() || (*best)->mlir != mlir)
    return nullptr;
  std::unique_ptr<WorkerProcess> worker = std::move(*best);
  idle.erase(best);
  return worker;
}

void Workers::giveBack(std::unique_ptr<WorkerProcess> worker) {
  std::lock_guard lock(mutex);
  if (worker->alive())
    idle.insert(idle.begin(), std::move(worker));
  if (idle.size() > idleWorkerLimit)
    idle.erase(std::ranges::min_element(idle, {}, &WorkerProcess::lastTrace));
}

Task::Task(Workers &workers, Order order)
    : workers(workers), cancelEvent(eventfd(0, EFD_CLOEXEC)),
      thread([this, order = std::move(order)] { post(NewsKind::Outcome, encode(serve(order))); }) {}

Task::~Task() {
  cancel();
  thread.join();
  close(cancelEvent);
}

void Task::cancel() { eventfd_write(cancelEvent, 1); }

Outcome Task::listen(WorkerProcess &worker, llvm::function_ref<void(Packet)> onPacket,
                     double timeoutSeconds) {
  auto onOutput = [&](llvm::StringRef text) { post(NewsKind::StandardOutput, text.str()); };
  auto onError = [&](llvm::StringRef text) { post(NewsKind::StandardError, text.str()); };
  return worker.listen({onPacket, onOutput, onError}, timeoutSeconds, cancelEvent);
}

Outcome Task::shakeHands(WorkerProcess &worker, double timeoutSeconds) {
  std::optional<std::string> version;
  auto onPacket = [&](const Packet &packet) {
    version = packet.kind == PacketKind::Hello ? packet.bytes : "unknown";
    if (version != protocolVersion)
      cancel();
  };
  worker.send(PacketKind::Hello, "");
  Outcome outcome = listen(worker, onPacket, timeoutSeconds);
  bool endedUnheard = !version && !worker.alive();
  if (version == protocolVersion || endedUnheard)
    return outcome;
  return Failed{formatText("{0} is from another build of Tilescope: its protocol is {1}, and this "
                           "program's is {2}. Install both from one build",
                           enginePath(worker.mlir), version.value_or("unknown"), protocolVersion)};
}

std::unique_ptr<WorkerProcess> Task::usedWorker(const Order &order, uint32_t mlir) {
  // A new worker would parse all the weights again, so a busy one is worth that long a wait.
  constexpr double bytesPerSecond = 50e6;
  double patience = 0;
  for (const StandIn &weights : standInsOf(*order.program))
    patience += double(weights.id.size) / bytesPerSecond;
  Stopwatch waiting;
  pollfd cancelled{cancelEvent, POLLIN};
  while (true) {
    bool mayBeFreed = workers.busy > 0 && waiting.seconds() < patience;
    std::unique_ptr<WorkerProcess> worker = workers.take(mlir);
    if (worker || !mayBeFreed || poll(&cancelled, 1, /*timeout=*/10) > 0)
      return worker;
  }
}

Outcome Task::serve(const Order &order) {
  uint32_t mlir = order.mlir ? order.mlir : installedEngines().front();
  std::unique_ptr<WorkerProcess> worker = order.freshWorker ? nullptr : usedWorker(order, mlir);
  ++workers.busy;
  llvm::scope_exit done([&] { --workers.busy; });
  if (!worker) {
    if (llvm::Error error = WorkerProcess::spawn(mlir).moveInto(worker))
      return toOutcome(std::move(error));
    Outcome greeting = shakeHands(*worker, order.timeoutSeconds);
    if (!std::holds_alternative<Finished>(greeting))
      return greeting;
  }
  static std::atomic<uint64_t> traces = 0;
  if (order.name == TraceRequest::name)
    worker->lastTrace = ++traces;
  worker->send(PacketKind::Program, *order.program);
  worker->send(PacketKind::Request, encode(std::pair(order.name, order.request)));

  auto onPacket = [&](Packet packet) {
    if (packet.kind != PacketKind::StepText)
      return post(packet.kind == PacketKind::Answer ? NewsKind::Answer : NewsKind::Activity,
                  std::move(packet.bytes));
    std::optional<uint32_t> index = llvm::expectedToOptional(tryDecode<uint32_t>(packet.bytes));
    bool known = index && *index < order.snapshots.size() && order.snapshots[*index];
    worker->send(PacketKind::StepText, known ? order.snapshots[*index]->text() : "");
  };
  Outcome outcome = listen(*worker, onPacket, order.timeoutSeconds);
  workers.giveBack(std::move(worker));
  return outcome;
}

void Task::post(NewsKind kind, std::string bytes) {
  std::unique_lock lock(mutex);
  inbox.emplace_back(kind, std::move(bytes));
  bool first = inbox.size() == 1;
  lock.unlock();
  if (first)
    workers.notify();
}

bool Task::collectBytes(Progress &progress, llvm::function_ref<llvm::Error(llvm::StringRef)> take) {
  std::unique_lock lock(mutex);
  auto news = std::exchange(inbox, {});
  lock.unlock();
  for (auto &[kind, bytes] : news) {
    switch (kind) {
    case NewsKind::Activity:
      progress.activity = std::move(bytes);
      break;
    case NewsKind::Answer:
      if (llvm::Error error = take(bytes)) {
        cancel();
        progress.outcome = toOutcome(std::move(error));
        return true;
      }
      break;
    case NewsKind::StandardOutput:
      progress.standardOutput += bytes;
      break;
    case NewsKind::StandardError:
      progress.standardError += bytes;
      break;
    case NewsKind::Outcome:
      progress.outcome = decode<Outcome>(bytes);
      break;
    }
  }
  return !news.empty();
}

} // namespace tilescope
