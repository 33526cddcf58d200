#include "core/engine/trace/StepPrinter.h"

#include "core/analysis/OpCount.h"
#include "core/engine/PrintedModule.h"
#include "core/model/requests/TraceRequest.h"

#include <atomic>
#include <csignal>
#include <cstring>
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

/// Prints the second half of the functions on another core, from a module of their own. Empty where
/// either half has aliases or resources, which a printer numbers across the whole module.
static std::optional<std::string> printInHalves(mlir::ModuleOp module,
                                                const mlir::OpPrintingFlags &flags) {
  auto &ops = module.getBody()->getOperations();
  // Other dialects nearly always have aliases.
  if (!llvm::all_of(ops, [](mlir::Operation &op) {
        return op.getName().getDialectNamespace() == "llvm" && op.getNumResults() == 0;
      }))
    return std::nullopt;
  mlir::OwningOpRef<mlir::ModuleOp> rest = mlir::ModuleOp::create(module.getLoc());
  auto &moved = rest->getBody()->getOperations();
  moved.splice(moved.end(), ops, std::next(ops.begin(), ops.size() / 2), ops.end());
  std::future<std::string> printing =
      std::async(std::launch::async, [&] { return printIr(*rest, flags); });
  std::string first = printIr(module, flags), second = printing.get();
  ops.splice(ops.end(), moved);

  auto isPlain = [](llvm::StringRef text) {
    return text.starts_with("module") && text.ends_with("\n}\n\n") && !text.contains("distinct[");
  };
  if (!isPlain(first) || !isPlain(second))
    return std::nullopt;
  first.resize(first.size() - std::strlen("}\n\n"));
  return first.append(second, second.find('\n') + 1);
}

void StepPrinter::print(uint32_t step, mlir::ModuleOp module, bool isValid, bool isLast) {
  if (underway.size() == printsAtOnce)
    finishOldest();
  bool large = isValid && isLarge(module), inBackground = large && !isLast;
  auto copy = std::make_shared<mlir::OwningOpRef<mlir::ModuleOp>>();
  // The input stays as it is, and needs no copy.
  if (step > 0 && isValid && !isLast && (inBackground || keepCopies))
    module = *(*copy = copyExactly(module));

  std::shared_future<void> previous =
      underway.empty() ? std::shared_future<void>() : underway.back().sent;
  auto work = [=, this]() mutable {
    isPrinter = inBackground;
    mlir::OpPrintingFlags flags;
    flags.assumeVerified(isValid);
    std::optional<std::string> halves =
        large && isLast ? printInHalves(module, flags) : std::nullopt;
    std::string text = halves ? std::move(*halves) : printIr(module, flags);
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
