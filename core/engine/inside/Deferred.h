#pragma once

#include "core/engine/inside/Observer.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// The replacements that dialect conversion holds back until it ends.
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

  /// Makes the IR look as it would if the conversion committed now. The pass cannot go on after it.
  void carryOut(mlir::ModuleOp module);

private:
  mlir::Value finalValue(mlir::Value value) const;

  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value, 1>> pending;
  llvm::SmallVector<mlir::Operation *> order;
};

/// An observer that also keeps track of the deferred replacements. They are up to date by the time
/// that `Base` hears of an event.
template <class Base>
class Deferring : public Base {
public:
  void patternStarts(const PatternTry &attempt) override {
    // An op that is tried after its fold has had that fold taken back.
    deferred.forget(attempt.op);
    marks.push_back(deferred.mark());
    Base::patternStarts(attempt);
  }
  void patternEnded(const PatternTry &attempt, bool fired) override {
    if (!fired)
      deferred.rollBackTo(marks.pop_back_val());
    Base::patternEnded(attempt, fired);
  }
  void patternSettled(const PatternTry &, bool kept) override {
    size_t mark = marks.pop_back_val();
    if (!kept)
      deferred.rollBackTo(mark);
  }
  void conversionGaveUp(mlir::Operation *op) override { deferred.forget(op); }
  void replacementDeferred(mlir::Operation *op, llvm::ArrayRef<mlir::Value> values) override {
    deferred.add(op, values);
  }
  void opDestroyed(mlir::Operation *op) override { deferred.forget(op); }

  DeferredReplacements deferred;

private:
  llvm::SmallVector<size_t> marks;
};

} // namespace tilescope
