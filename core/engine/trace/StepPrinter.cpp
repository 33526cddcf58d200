#include "core/engine/trace/StepPrinter.h"

#include "core/analysis/OpCount.h"
#include "core/engine/PrintedModule.h"
#include "core/model/requests/TraceRequest.h"

#include <atomic>
#include <csignal>
#include <unistd.h>

namespace tilescope {

constexpr size_t printsAtOnce = 2;
/// Below this, printing is quicker than handing over.
constexpr size_t backgroundOpCount = 2000;
constexpr std::array fatalSignals{SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS, SIGTRAP};

static std::atomic<int> unsent = 0;
static thread_local bool isPrinter = false;

/// Lets earlier steps reach the app before the signal takes its course.
static void waitForPrinters(int signal) {
  constexpr int patienceMs = 20'000;
  for (int waited = 0; unsent > 0 && !isPrinter && waited < patienceMs; ++waited)
    usleep(1000);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

StepPrinter::StepPrinter(Replay &replay, bool keepCopies) : replay(replay), keepCopies(keepCopies) {
  // A pass that overflows the stack leaves the handler none.
  static std::vector<char> spareStack(1 << 16);
  stack_t stack{spareStack.data(), 0, spareStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = waitForPrinters;
  action.sa_flags = SA_ONSTACK;
  for (int signal : fatalSignals)
    sigaction(signal, &action, nullptr);
}

StepPrinter::~StepPrinter() {
  while (!underway.empty())
    finishOldest();
  for (int signal : fatalSignals)
    std::signal(signal, SIG_DFL);
}

void StepPrinter::finishOldest() {
  Printing &oldest = underway.front();
  oldest.sent.wait();
  if (*oldest.copy)
    replay.remember(oldest.step, std::move(*oldest.copy));
  underway.pop_front();
}

static bool isLarge(mlir::ModuleOp module) {
  size_t count = 0;
  return module
      ->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *) {
        return ++count < backgroundOpCount ? mlir::WalkResult::advance()
                                           : mlir::WalkResult::interrupt();
      })
      .wasInterrupted();
}

void StepPrinter::print(uint32_t step, mlir::ModuleOp module, bool isValid, bool isLast) {
  if (underway.size() == printsAtOnce)
    finishOldest();
  bool inBackground = isValid && !isLast && isLarge(module);
  auto copy = std::make_shared<mlir::OwningOpRef<mlir::ModuleOp>>();
  // The input stays as it is, and needs no copy.
  if (step > 0 && isValid && !isLast && (inBackground || keepCopies))
    module = *(*copy = copyExactly(module));

  std::shared_future<void> previous =
      underway.empty() ? std::shared_future<void>() : underway.back().sent;
  auto work = [=, this]() mutable {
    isPrinter = inBackground;
    std::string text = printIr(module, mlir::OpPrintingFlags().assumeVerified(isValid));
    std::string event = encode(TraceRequest::Answer(StepPrinted{countOps(text), std::move(text)}));
    if (previous.valid())
      std::exchange(previous, {}).wait();
    sendToApp(FrameKind::Answer, event);
    unsent -= inBackground;
    if (!keepCopies)
      *copy = nullptr;
  };
  unsent += inBackground;
  underway.push_back(
      {step, std::async(inBackground ? std::launch::async : std::launch::deferred, work), copy});
  if (!inBackground)
    underway.back().sent.wait();
}

} // namespace tilescope
