#include "core/engine/inside/Moment.h"

#include "core/engine/inside/ChildCounter.h"
#include "core/engine/inside/Watching.h"
#include "core/model/Error.h"
#include "core/model/Wire.h"

#include "mlir/Bytecode/BytecodeWriter.h"

namespace tilescope {
namespace {

/// Makes the IR in the middle of a dialect conversion look as it would if that committed now.
class DeferredReplacements {
public:
  void add(mlir::Operation *op, llvm::ArrayRef<mlir::Value> values) {
    pending[op].assign(values.begin(), values.end());
    order.push_back(op);
  }
  void forget(mlir::Operation *op) { pending.erase(op); }
  size_t mark() const { return order.size(); }
  void rollBackTo(size_t mark) {
    while (order.size() > mark)
      pending.erase(order.pop_back_val());
  }

  void carryOut(mlir::ModuleOp module) {
    llvm::SmallVector<mlir::Operation *> replaced;
    module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (!pending.contains(op))
        return mlir::WalkResult::advance();
      replaced.push_back(op);
      return mlir::WalkResult::skip();
    });
    for (mlir::Operation *op : replaced)
      for (auto [result, value] : llvm::zip(op->getResults(), pending[op]))
        redirect(result, finalValue(value));
    // The ops stay allocated, since conversion's own records point at them.
    for (mlir::Operation *op : replaced) {
      op->dropAllReferences();
      op->remove();
    }
    standInForDetachedValues(module);
  }

private:
  mlir::Value finalValue(mlir::Value value) const {
    for (size_t hops = 0; value && hops <= order.size(); ++hops) {
      auto result = mlir::dyn_cast<mlir::OpResult>(value);
      auto next = result ? pending.find(result.getOwner()) : pending.end();
      if (next == pending.end())
        return value;
      value = next->second.empty() ? nullptr : next->second[result.getResultNumber()];
    }
    return nullptr;
  }

  static void redirect(mlir::OpResult result, mlir::Value value) {
    if (!value || result.use_empty())
      return;
    if (value.getType() != result.getType()) {
      mlir::OpBuilder builder(result.getOwner());
      value = mlir::UnrealizedConversionCastOp::create(builder, result.getLoc(), result.getType(),
                                                       value)
                  .getResult(0);
    }
    result.replaceAllUsesWith(value);
  }

  /// Ops that are yet to be converted still use the arguments of blocks that have been replaced.
  static void standInForDetachedValues(mlir::ModuleOp module) {
    llvm::DenseSet<mlir::Block *> attached;
    module->walk([&](mlir::Block *block) { attached.insert(block); });
    module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      for (mlir::Value operand : op->getOperands()) {
        if (!operand || attached.contains(operand.getParentBlock()))
          continue;
        mlir::Region *top = op->getParentRegion();
        while (!top->getParentOp()->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
          top = top->getParentRegion();
        auto builder = mlir::OpBuilder::atBlockBegin(&top->front());
        operand.replaceAllUsesWith(mlir::UnrealizedConversionCastOp::create(
                                       builder, op->getLoc(), operand.getType(), mlir::ValueRange())
                                       .getResult(0));
      }
    });
  }

  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value, 1>> pending;
  llvm::SmallVector<mlir::Operation *> order;
};

/// Stops the pass at the end of a child, or at the start of a candidate.
class Stopper : public ChildCounter {
public:
  /// Gets the number of the candidate that the child was.
  using Stop = llvm::function_ref<void(Stopper &, uint64_t)>;
  Stopper(const StepRef &moment, uint64_t startingTry, Stop stop)
      : moment(moment), startingTry(startingTry), stop(stop) {}

  void patternStarts(const PatternTry &attempt) override {
    ChildCounter::patternStarts(attempt);
    marks.push_back(deferred.mark());
  }
  void patternEnded(const PatternTry &attempt, bool fired) override {
    ChildCounter::patternEnded(attempt, fired);
    if (!fired)
      deferred.rollBackTo(marks.pop_back_val());
  }
  void patternSettled(const PatternTry &, bool kept) override {
    size_t mark = marks.pop_back_val();
    if (!kept)
      deferred.rollBackTo(mark);
  }
  void replacementDeferred(mlir::Operation *op, llvm::ArrayRef<mlir::Value> values) override {
    deferred.add(op, values);
  }
  void opDestroyed(mlir::Operation *op) override { deferred.forget(op); }

  DeferredReplacements deferred;

private:
  void candidateStarts(uint64_t tries) override {
    if (tries == startingTry)
      stop(*this, tries);
  }
  void childFound(const Child &child, uint64_t tries) override {
    if (moment.atStart && child.path == moment.children)
      stop(*this, tries);
  }
  void childEnded(const Child &child) override {
    if (child.path == moment.children)
      stop(*this, 0);
  }

  const StepRef &moment;
  uint64_t startingTry;
  Stop stop;
  llvm::SmallVector<size_t> marks;
};

using Look = llvm::function_ref<std::string(mlir::ModuleOp, Stopper &, uint64_t)>;

llvm::Expected<std::string> replayUntil(Replay &replay, const StepRef &moment, uint64_t startingTry,
                                        Look look) {
  auto run = [&](mlir::ModuleOp module, const IsolatedLink &link) {
    auto stop = [&](Stopper &stopper, uint64_t tries) {
      Observer nobody;
      link.finish(observe(nobody, [&] {
        link.send(look(module, stopper, tries));
        return llvm::Error::success();
      }));
    };
    Stopper stopper(moment, startingTry, stop);
    llvm::consumeError(observe(stopper, [&] { return replay.runPass(moment.index, module); }));
    return makeError("there is no step {0}: {1} has no such child",
                     StepRef{moment.index, moment.children}.text(), replay.stepTitle(moment.index));
  };
  llvm::Expected<IsolatedResult> result = isolateBefore(replay, moment.index, run);
  if (!result)
    return result.takeError();
  if (llvm::Error error = toError(result->outcome, "the replay to step " + moment.text()))
    return error;
  return std::move(result->messages.front());
}

} // namespace

llvm::Expected<std::string> lookAtMoment(Replay &replay, const StepRef &moment,
                                         llvm::function_ref<std::string(mlir::ModuleOp)> look) {
  // Only once a pattern has run is it known to be a child. So its start takes a second replay, and
  // attempts that fail cost nothing.
  uint64_t startingTry = 0;
  if (moment.atStart) {
    llvm::Expected<std::string> found = replayUntil(
        replay, moment, 0, [](mlir::ModuleOp, Stopper &, uint64_t tries) { return encode(tries); });
    if (!found)
      return found;
    startingTry = decode<uint64_t>(*found);
  }
  return replayUntil(replay, moment, startingTry,
                     [&](mlir::ModuleOp module, Stopper &stopper, uint64_t) {
                       stopper.deferred.carryOut(module);
                       return look(module);
                     });
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> moduleAtMoment(Replay &replay,
                                                                 const StepRef &moment) {
  using BytecodeOrProblem = std::pair<std::string, std::string>;
  llvm::Expected<std::string> seen = lookAtMoment(replay, moment, [](mlir::ModuleOp module) {
    BytecodeOrProblem result{"", verificationError(module)};
    llvm::raw_string_ostream stream(result.first);
    if (result.second.empty() && mlir::failed(mlir::writeBytecodeToFile(module, stream)))
      result.second = "it cannot be written as bytecode";
    return encode(result);
  });
  if (!seen)
    return seen.takeError();
  auto [bytecode, problem] = decode<BytecodeOrProblem>(*seen);
  if (!problem.empty())
    return makeError("the IR at step {0} is not valid: {1}", moment.text(), problem);
  llvm::Expected<LoadedModule> loaded =
      loadModule(replay.context(), {"step " + moment.text(), bytecode});
  if (!loaded)
    return loaded.takeError();
  return std::move(loaded->module);
}

} // namespace tilescope
