#include "core/engine/inside/ChildCounter.h"

namespace tilescope {

void ChildCounter::endFold() {
  if (std::optional<Child> fold = std::exchange(openFold, std::nullopt))
    childEnded(*fold);
}

void ChildCounter::startCandidate() {
  endFold();
  candidateStarts(++tries);
}

Child ChildCounter::nextChild(ChildKind kind, std::string name, OpMention op) {
  ++counts.back();
  return {counts, kind, std::move(name), std::move(op)};
}

void ChildCounter::patternStarts(const PatternTry &) {
  if (depth++ == 0)
    startCandidate();
}

void ChildCounter::patternEnded(const PatternTry &attempt, bool fired) {
  if (--depth > 0 || !fired)
    return;
  Child child = nextChild(ChildKind::Rewrite, readableName(attempt.pattern), attempt.mention());
  for (mlir::OperationName name : attempt.created)
    child.created.push_back(name.getStringRef().str());
  childFound(child, tries);
  childEnded(child);
}

void ChildCounter::driverStarts(Driver) { ++driverDepth; }

void ChildCounter::driverEnded(Driver, Convergence) {
  --driverDepth;
  endFold();
}

void ChildCounter::foldStarts(mlir::Operation *) {
  if (depth++ == 0 && driverDepth > 0)
    startCandidate();
}

void ChildCounter::foldEnded(mlir::Operation *op, Folded folded) {
  if (--depth > 0 || driverDepth == 0 || folded == Folded::No)
    return;
  openFold = nextChild(ChildKind::Fold, "fold", mentionOf(op));
  childFound(*openFold, tries);
}

void ChildCounter::transformStarts(mlir::Operation *op, const mlir::transform::TransformState &) {
  startCandidate();
  transforms.push_back(
      nextChild(ChildKind::Transform, op->getName().getStringRef().str(), mentionOf(op)));
  counts.push_back(0);
  childFound(transforms.back(), tries);
}

void ChildCounter::transformEnded(mlir::Operation *, const mlir::transform::TransformState &,
                                  bool succeeded) {
  Child child = std::move(transforms.back());
  transforms.pop_back();
  counts.pop_back();
  child.undone = !succeeded;
  childEnded(child);
}

} // namespace tilescope
