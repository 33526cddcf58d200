#include "core/engine/inside/Remedy.h"

#include "core/engine/Isolated.h"
#include "core/engine/Pipelines.h"
#include "core/engine/inside/Lowerings.h"
#include "core/engine/inside/Observer.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// Whether `step` has no complaint about `line` once `pass` has run before it.
static bool getsPast(Replay &replay, mlir::ModuleOp module, llvm::StringRef pass, uint32_t step,
                     uint32_t line) {
  constexpr double seconds = 20;
  auto attempt = [&](const IsolatedLink &link) -> llvm::Error {
    std::unique_ptr<mlir::PassManager> manager = makePassManager(module.getContext());
    if (llvm::Error error = addPasses(*manager, pass))
      return error;
    DiagnosticCollector silence(module.getContext());
    if (mlir::failed(manager->run(module)))
      return makeError("it fails");
    bool stuck = false;
    auto sink = [&](const Diagnostic &diagnostic) {
      stuck |= diagnostic.severity == Severity::Error && diagnostic.position.line == line;
    };
    llvm::consumeError(replay.runPass(step, module, sink));
    return stuck ? makeError("it is stuck at the same line") : llvm::Error::success();
  };
  return std::holds_alternative<Finished>(runIsolated(replay.context(), attempt, seconds).outcome);
}

void addRemedy(Replay &replay, uint32_t step, FaultRequest::Answer &fault) {
  mlir::ModuleOp module = llvm::cantFail(replay.viewAt(step - 1));
  mlir::Operation *op = nullptr;
  module->walk([&](mlir::Operation *each) {
    if (!op && each->getName().getStringRef() == fault.op.name && mentionOf(each) == fault.op)
      op = each;
  });
  if (!op)
    return;
  std::vector<std::string> passes = ownLoweringsOf(replay.client(), module, op);
  auto cures = llvm::filter_to_vector(passes, [&](const std::string &pass) {
    return getsPast(replay, module, pass, step, fault.op.line);
  });
  if (!cures.empty())
    fault.explanation =
        formatText("{0} must run first. {1}", llvm::join(cures, " or "), fault.explanation);
  else if (!passes.empty())
    fault.explanation += formatText(" It is lowered by {0}.", llvm::join(passes, ", or "));
}

} // namespace tilescope
