#pragma once

#include "core/engine/inside/Observer.h"

namespace tilescope {

/// Numbers the children of a pass: its transform ops, the patterns that fire and the folds of a
/// driver. What happens within a pattern belongs to that pattern.
class ChildCounter : public Observer {
public:
  void patternStarts(const PatternTry &attempt) override;
  void patternEnded(const PatternTry &attempt, bool fired) override;
  void driverStarts(Driver) override;
  void driverEnded(Driver, Convergence) override;
  void foldStarts(mlir::Operation *op) override;
  void foldEnded(mlir::Operation *op, Folded folded) override;
  void transformStarts(mlir::Operation *op, const mlir::transform::TransformState &) override;
  void transformEnded(mlir::Operation *op, const mlir::transform::TransformState &,
                      bool succeeded) override;

protected:
  /// Something starts that may turn out to be a child. `tries` counts such starts, from 1.
  virtual void candidateStarts(uint64_t tries) {}
  /// The candidate of that number is a child. A transform op's own children follow it.
  virtual void childFound(const Child &child, uint64_t tries) {}
  /// The IR is now as this child left it.
  virtual void childEnded(const Child &child) {}

  bool withinChild() const { return depth > 0; }
  bool withinDriver() const { return driverDepth > 0; }
  /// The innermost transform op that is running, or null.
  const Child *runningTransform() const {
    return transforms.empty() ? nullptr : &transforms.back();
  }

private:
  void startCandidate();
  Child nextChild(ChildKind kind, std::string name, OpMention op);
  void endFold();

  /// For each open level, how many children it has had.
  std::vector<uint32_t> counts{0};
  std::vector<Child> transforms;
  std::optional<Child> openFold;
  uint64_t tries = 0;
  int depth = 0, driverDepth = 0;
};

} // namespace tilescope
