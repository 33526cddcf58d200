#pragma once

#include "core/protocol/requests/InsideRequest.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::transform {
class TransformState;
}

namespace tilescope {

/// One pattern being tried on one op.
struct PatternTry {
  const mlir::Pattern &pattern;
  /// It may be gone once the pattern has run; its name and location stay.
  mlir::Operation *op;
  mlir::OperationName opName;
  mlir::Location location;
  /// Whether dialect conversion drives it, which holds erasures back and may undo it.
  bool converting;
  /// What the pattern passed to `notifyMatchFailure`, if the observer wants reasons.
  std::string reason;
  llvm::SmallVector<mlir::OperationName> created;

  OpMention mention() const;
};

/// What applies patterns or folds. `Folder` is MLIR's `OperationFolder`.
enum class Driver : uint8_t { Greedy, Conversion, Walk, Folder };

enum class Folded : uint8_t { No, InPlace, ToValues };

enum class Convergence : uint8_t {
  Reached,
  /// The driver was told to stop after one round or a few rewrites, which is often no fault.
  Limited,
  Missed
};

/// Sees what any pass does, stock or not, without changing it. See Hooks.cpp for how.
class Observer {
public:
  virtual ~Observer() = default;

  /// Reasons cost time to put into words.
  virtual bool wantsReasons() const { return false; }

  /// Each start is followed by `patternEnded`. A pattern that runs a driver of its own nests
  /// others.
  virtual void patternStarts(const PatternTry &) {}
  virtual void patternEnded(const PatternTry &, bool fired) {}
  /// Follows a pattern that fired, once conversion has gone on to legalize what it made.
  virtual void patternSettled(const PatternTry &, bool kept) {}
  /// Conversion has no pattern left to try on `op`.
  virtual void conversionGaveUp(mlir::Operation *op) {}
  /// Conversion will replace `op` when it commits. `values` is empty or has nulls where it knows
  /// none.
  virtual void replacementDeferred(mlir::Operation *op, llvm::ArrayRef<mlir::Value> values) {}
  virtual void opCreated(const PatternTry &, mlir::Operation *) {}
  virtual void opDestroyed(mlir::Operation *) {}

  virtual void driverStarts(Driver) {}
  /// Only the greedy driver can fail to converge.
  virtual void driverEnded(Driver, Convergence) {}
  virtual void foldStarts(mlir::Operation *) {}
  /// The caller of a fold replaces the op after this.
  virtual void foldEnded(mlir::Operation *, Folded) {}

  virtual void verifierStarts() {}
  virtual void verifierEnded() {}

  virtual void transformStarts(mlir::Operation *, const mlir::transform::TransformState &) {}
  virtual void transformEnded(mlir::Operation *, const mlir::transform::TransformState &,
                              bool succeeded) {}
};

/// Runs `action` with `observer` watching. The context must be on one thread.
llvm::Error observe(Observer &observer, llvm::function_ref<llvm::Error()> action);

/// `ContractionToAMX`, without namespaces.
const std::string &readableName(const mlir::Pattern &pattern);

OpMention mentionOf(mlir::Operation *op);

} // namespace tilescope
