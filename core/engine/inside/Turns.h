#pragma once

#include "core/engine/inside/ChildCounter.h"

namespace tilescope {

enum class Actor : uint8_t { Pass, Transform, Driver, Pattern, Fold, Verifier };

/// A stretch of a pass in which one piece of code has the IR to itself.
struct Turn {
  /// From 0, and the same in every replay.
  uint64_t number = 0;
  /// The last turn, up to this one, at whose start the IR ought to be valid. It need not be within
  /// dialect conversion, or while the pass is building ops.
  uint64_t lastSettled = 0;
  Actor actor = Actor::Pass;
  bool converting = false;
  /// The pattern, `fold` or the transform op's name, and its op, as in a `Child`. The driver's turn
  /// after a fold, in which it replaces the op, has those of the fold.
  std::string name;
  OpMention op;
  /// The transform op that is running, if any.
  OpMention script;
  /// The path of the child that the turn is part of. Empty for a pattern that has not fired.
  std::vector<uint32_t> child;

  /// `IfLowering on scf.if (line 5)`.
  std::string who() const;
  TILESCOPE_FIELDS(number, lastSettled, actor, converting, name, op, script, child)
};

/// Cuts a pass into turns.
class TurnCounter : public ChildCounter {
public:
  void patternStarts(const PatternTry &attempt) override;
  void patternEnded(const PatternTry &attempt, bool fired) override;
  void driverStarts(Driver driver) override;
  void driverEnded(Driver driver, Convergence convergence) override;
  void foldStarts(mlir::Operation *op) override;
  void foldEnded(mlir::Operation *op, Folded folded) override;
  void verifierStarts() override;
  void verifierEnded() override;
  void transformStarts(mlir::Operation *op, const mlir::transform::TransformState &state) override;
  void transformEnded(mlir::Operation *op, const mlir::transform::TransformState &state,
                      bool succeeded) override;

protected:
  /// `turn()` is starting.
  virtual void turnStarts(const Turn &ended) = 0;
  const Turn &turn() const { return running; }

private:
  void childFound(const Child &child, uint64_t) final;
  /// The turn of whatever encloses the code that has just returned.
  Turn enclosing() const;
  void start(Turn next, bool settled);

  Turn running;
  int conversions = 0;
};

} // namespace tilescope
