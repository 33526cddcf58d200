#include "core/engine/inside/Turns.h"

#include "core/base/Error.h"

namespace tilescope {

std::string Turn::who() const {
  switch (actor) {
  case Actor::Pass:
    return "the pass's own code, outside any pattern";
  case Actor::Transform:
    return op.text();
  case Actor::Driver:
    return converting ? "dialect conversion, as it handles what the patterns did"
                      : "the rewrite driver, between patterns";
  case Actor::Pattern:
  case Actor::Fold:
    return formatText("{0} on {1}", name, op.text());
  case Actor::Verifier:
    return "the verifier";
  }
  llvm_unreachable("unknown actor");
}

Turn TurnCounter::enclosing() const {
  if (withinDriver())
    return {.actor = Actor::Driver};
  if (const Child *script = runningTransform())
    return {
        .actor = Actor::Transform, .name = script->name, .op = script->op, .child = script->path};
  return {};
}

void TurnCounter::start(Turn next, bool settled) {
  next.number = running.number + 1;
  next.lastSettled = settled ? next.number : running.lastSettled;
  next.converting = conversions > 0;
  if (const Child *script = runningTransform())
    next.script = script->op;
  turnStarts(std::exchange(running, std::move(next)));
}

void TurnCounter::childFound(const Child &child, uint64_t) {
  if (child.kind != ChildKind::Transform)
    running.child = child.path;
}

void TurnCounter::patternStarts(const PatternTry &attempt) {
  bool outermost = !withinChild();
  ChildCounter::patternStarts(attempt);
  if (outermost)
    start({.actor = Actor::Pattern, .name = readableName(attempt.pattern), .op = attempt.mention()},
          !attempt.converting);
}

void TurnCounter::patternEnded(const PatternTry &attempt, bool fired) {
  ChildCounter::patternEnded(attempt, fired);
  if (!withinChild())
    start(enclosing(), !attempt.converting);
}

void TurnCounter::driverStarts(Driver driver) {
  ChildCounter::driverStarts(driver);
  if (withinChild())
    return;
  bool settled = conversions == 0;
  conversions += driver == Driver::Conversion;
  start(enclosing(), settled);
}

void TurnCounter::driverEnded(Driver driver, Convergence convergence) {
  ChildCounter::driverEnded(driver, convergence);
  if (withinChild())
    return;
  conversions -= driver == Driver::Conversion;
  start(enclosing(), conversions == 0);
}

void TurnCounter::foldStarts(mlir::Operation *op) {
  bool outermost = !withinChild();
  ChildCounter::foldStarts(op);
  if (outermost)
    start({.actor = Actor::Fold, .name = "fold", .op = mentionOf(op)},
          withinDriver() && conversions == 0);
}

void TurnCounter::foldEnded(mlir::Operation *op, Folded folded) {
  ChildCounter::foldEnded(op, folded);
  if (withinChild())
    return;
  Turn next = enclosing();
  if (!running.child.empty())
    next = {.actor = Actor::Driver, .name = running.name, .op = running.op, .child = running.child};
  start(std::move(next), withinDriver() && conversions == 0);
}

void TurnCounter::verifierStarts() {
  if (!withinChild())
    start({.actor = Actor::Verifier}, conversions == 0);
}

void TurnCounter::verifierEnded() {
  if (!withinChild())
    start(enclosing(), conversions == 0);
}

void TurnCounter::transformStarts(mlir::Operation *op,
                                  const mlir::transform::TransformState &state) {
  ChildCounter::transformStarts(op, state);
  start(enclosing(), true);
}

void TurnCounter::transformEnded(mlir::Operation *op, const mlir::transform::TransformState &state,
                                 bool succeeded) {
  ChildCounter::transformEnded(op, state, succeeded);
  start(enclosing(), true);
}

} // namespace tilescope
