#include "core/session/Workers.h"

#include "core/protocol/Wire.h"
#include "core/protocol/requests/TraceRequest.h"
#include "core/session/WorkerProcess.h"

#include <atomic>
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
  newsArrived.wait(lock, [&] { return std::exchange(news, false); });
}

llvm::Expected<std::unique_ptr<WorkerProcess>> Workers::take() {
  std::unique_lock lock(mutex);
  if (idle.empty()) {
    lock.unlock();
    return WorkerProcess::spawn();
  }
  auto best = std::ranges::max_element(idle, {}, &WorkerProcess::lastTrace);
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

Outcome Task::serve(const Order &order) {
  llvm::Expected<std::unique_ptr<WorkerProcess>> taken =
      order.freshWorker ? WorkerProcess::spawn() : workers.take();
  if (!taken)
    return toOutcome(taken.takeError());
  WorkerProcess &worker = **taken;
  static std::atomic<uint64_t> traces = 0;
  if (order.name == TraceRequest::name)
    worker.lastTrace = ++traces;
  worker.send(PacketKind::Program, *order.program);
  worker.send(PacketKind::Request, encode(std::pair(order.name, order.request)));

  auto onFrame = [&](Packet packet) {
    if (packet.kind != PacketKind::StepText)
      return post(packet.kind == PacketKind::Answer ? NewsKind::Answer : NewsKind::Activity,
                  std::move(packet.bytes));
    auto index = decode<uint32_t>(packet.bytes);
    bool known = index < order.snapshots.size() && order.snapshots[index];
    worker.send(PacketKind::StepText, known ? order.snapshots[index]->text() : "");
  };
  auto onOutput = [&](llvm::StringRef text) { post(NewsKind::StandardOutput, text.str()); };
  auto onError = [&](llvm::StringRef text) { post(NewsKind::StandardError, text.str()); };
  Outcome outcome = worker.listen({onFrame, onOutput, onError}, order.timeoutSeconds, cancelEvent);
  workers.giveBack(std::move(*taken));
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

bool Task::collect(Progress &progress, llvm::function_ref<void(llvm::StringRef)> answer) {
  std::unique_lock lock(mutex);
  auto news = std::exchange(inbox, {});
  lock.unlock();
  for (auto &[kind, bytes] : news) {
    switch (kind) {
    case NewsKind::Activity:
      progress.activity = std::move(bytes);
      break;
    case NewsKind::Answer:
      answer(bytes);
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
