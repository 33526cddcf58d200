#include "core/base/Wire.h"
#include "core/engine/inside/ChildCounter.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/inside/recorded/Recorded.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

#include <csignal>

namespace tilescope {
namespace {

constexpr size_t childLimit = 1'000'000;
constexpr size_t opsListedPerHandle = 8;

class Lister : public ChildCounter {
public:
  Lister(mlir::ModuleOp module, const IsolatedLink &link) : module(module), link(link) {}

  /// Sends the children and ends the process.
  [[noreturn]] void finish(std::string cutShort) {
    answer.cutShort = std::move(cutShort);
    link.send(encode(answer));
    link.finish();
  }

  void patternSettled(const PatternTry &, bool kept) override {
    if (withinChild())
      return;
    size_t first = unsettled.pop_back_val();
    if (!kept)
      undoFrom(first);
  }

  void foldEnded(mlir::Operation *op, Folded folded) override {
    size_t before = answer.children.size();
    ChildCounter::foldEnded(op, folded);
    if (folded == Folded::ToValues && answer.children.size() > before)
      foldedAway[op] = before;
  }
  void patternStarts(const PatternTry &attempt) override {
    if (attempt.converting)
      undoFoldOf(attempt.op);
    ChildCounter::patternStarts(attempt);
  }
  void conversionGaveUp(mlir::Operation *op) override { undoFoldOf(op); }
  void opDestroyed(mlir::Operation *op) override { foldedAway.erase(op); }

  void transformStarts(mlir::Operation *op, const mlir::transform::TransformState &state) override {
    size_t before = answer.children.size();
    ChildCounter::transformStarts(op, state);
    openTransforms.push_back(before);
    // On entering a block, its arguments have just been given their payload.
    if (&op->getBlock()->front() == op)
      usable.insert_range(op->getBlock()->getArguments());
    describe(answer.children[before], op->getOperands(), false, state);
  }

  void transformEnded(mlir::Operation *op, const mlir::transform::TransformState &state,
                      bool succeeded) override {
    ChildCounter::transformEnded(op, state, succeeded);

    Child &child = answer.children[openTransforms.pop_back_val()];
    child.undone = !succeeded;
    for (mlir::Value operand : op->getOperands())
      if (mlir::transform::isHandleConsumed(operand,
                                            mlir::cast<mlir::transform::TransformOpInterface>(op)))
        usable.erase(operand);
    if (!succeeded)
      return;
    usable.insert_range(op->getResults());
    describe(child, op->getResults(), true, state);
  }

private:
  void undoFrom(size_t first) {
    for (Child &child : llvm::drop_begin(answer.children, first))
      child.undone = true;
  }

  /// Conversion goes on with an op that it has folded away only after taking the fold back.
  void undoFoldOf(mlir::Operation *op) {
    if (auto fold = foldedAway.find(op); fold != foldedAway.end()) {
      undoFrom(fold->second);
      foldedAway.erase(fold);
    }
  }

  void childFound(const Child &child, uint64_t) override {
    if (answer.children.size() == childLimit)
      finish(formatText("only the first {0} are listed", childLimit));
    if (child.kind == ChildKind::Rewrite)
      unsettled.push_back(answer.children.size());
    answer.children.push_back(child);
  }

  void describe(Child &child, mlir::ValueRange values, bool areResults,
                const mlir::transform::TransformState &state) {
    // A script may use a handle whose ops are gone, which the interpreter is about to report.
    llvm::DenseSet<mlir::Operation *> live;
    module->walk([&](mlir::Operation *op) { live.insert(op); });
    for (auto [position, value] : llvm::enumerate(values)) {
      if (!usable.contains(value) ||
          !mlir::isa<mlir::transform::TransformHandleTypeInterface>(value.getType()))
        continue;
      Handle handle{areResults, static_cast<uint32_t>(position)};
      for (mlir::Operation *payload : state.getPayloadOps(value))
        if (live.contains(payload) && handle.count++ < opsListedPerHandle)
          handle.ops.push_back(mentionOf(payload));
      child.handles.push_back(std::move(handle));
    }
  }

  mlir::ModuleOp module;
  const IsolatedLink &link;
  InsideRequest::Answer answer;
  llvm::SmallVector<size_t> unsettled, openTransforms;
  llvm::DenseMap<mlir::Operation *, size_t> foldedAway;
  llvm::DenseSet<mlir::Value> usable;
};

/// Has the list sent even when the pass crashes. The process is a copy that is
/// about to end, so at worst the handler fails too.
void finishOnSignal(Lister &lister) {
  static Lister *active = nullptr;
  active = &lister;
  struct sigaction action{};
  action.sa_flags = SA_RESETHAND;
  action.sa_handler = [](int signal) {
    active->finish(describe(Crashed{signal}, "then the pass"));
  };
  for (int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

} // namespace

llvm::Expected<InsideRequest::Answer> listChildren(Replay &replay, const InsideRequest &request) {
  if (isRecorded(replay))
    return recordedChildren(replay, request.step);
  auto list = [&](mlir::ModuleOp module, const IsolatedLink &link) -> llvm::Error {
    Lister lister(module, link);
    finishOnSignal(lister);
    bool failed =
        llvm::errorToBool(observe(lister, [&] { return replay.runPass(request.step, module); }));
    lister.finish(failed ? "then the pass failed" : "");
  };
  llvm::Expected<IsolatedResult> result = isolateBefore(replay, request.step, {}, list);
  if (!result)
    return result.takeError();
  if (result->messages.empty())
    return InsideRequest::Answer{{}, describe(result->outcome, "the pass")};
  return decode<InsideRequest::Answer>(result->messages.front());
}

} // namespace tilescope
