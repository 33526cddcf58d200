#include "core/engine/trace/StepPrinter.h"

#include "core/engine/HiddenWeights.h"
#include "core/engine/Isolated.h"
#include "core/engine/PrintedModule.h"
#include "core/text/OpCount.h"

#include "llvm/Support/Errno.h"
#include "mlir/IR/Verifier.h"

#include <csignal>
#include <cstring>
#include <future>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilescope {

/// Each copy may come to hold a whole module of its own.
constexpr size_t copiesAtOnce = 2;

void abandonExecution() {
  kill(0, SIGKILL);
  std::_Exit(1);
}

/// Prints the second half of the functions on another core, from a module of their own. Empty where
/// either half has aliases or resources, which a printer numbers across the whole module.
static std::optional<std::string> printInHalves(mlir::ModuleOp module,
                                                const mlir::OpPrintingFlags &flags) {
  auto &ops = module.getBody()->getOperations();
  // Other dialects nearly always have aliases.
  if (!llvm::hasNItemsOrMore(ops, 16) ||
      !llvm::all_of(ops,
                    [](mlir::Operation &op) {
                      return op.getName().getDialectNamespace() == "llvm" &&
                             op.getNumResults() == 0;
                    }) ||
      holdsWeights(module))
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

void StepPrinter::sendText(uint32_t step, std::string text) {
  progress(StepPrinted{step, countOps(text), std::move(text)});
}

void StepPrinter::print(uint32_t step, mlir::ModuleOp module, bool isValid) {
  mlir::OpPrintingFlags flags;
  flags.assumeVerified(isValid);
  std::optional<std::string> halves = isValid ? printInHalves(module, flags) : std::nullopt;
  sendText(step, halves ? std::move(*halves) : printIr(module, flags));
}

void StepPrinter::verifyAndPrintAside(uint32_t step, mlir::ModuleOp module) {
  waitUntilAtMost(copiesAtOnce - 1);
  pid_t copy = forkWithOneThread(*module.getContext());
  if (copy < 0)
    abandonExecution();
  if (copy > 0)
    return copies.push_back(copy);

  // The passes decide when the run ends, so they keep their core.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
  mlir::ScopedDiagnosticHandler handler(module.getContext(),
                                        [](mlir::Diagnostic &) { abandonExecution(); });
  if (mlir::failed(mlir::verify(module)))
    abandonExecution();
  sendText(step, printIr(module, mlir::OpPrintingFlags().assumeVerified()));
  std::_Exit(0);
}

void StepPrinter::waitUntilAtMost(size_t count) {
  auto hasEnded = [](pid_t copy, int flags) {
    int status = 0;
    pid_t ended = llvm::sys::RetryAfterSignal(-1, waitpid, copy, &status, flags);
    if (status != 0)
      abandonExecution();
    return ended != 0;
  };
  std::erase_if(copies, [&](pid_t copy) { return hasEnded(copy, WNOHANG); });
  for (; copies.size() > count; copies.pop_front())
    hasEnded(copies.front(), 0);
}

} // namespace tilescope
