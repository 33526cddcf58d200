// What the ops of arith, math and index, and their counterparts in LLVM's dialect, are written
// with. Each takes scalars, vectors and tensors.
#pragma once

#include "core/engine/reference/Meanings.h"

namespace tilescope::reference {

/// An op's operands and one of its results, as lanes.
struct Ports {
  Machine &machine;
  mlir::Operation *op;
  Slots in;
  Datum &out;

  mlir::Type from() const { return op->getOperand(0).getType(); }
  mlir::Type to() const { return op->getResult(0).getType(); }
};
using LaneMeaning = std::function<Action(const Ports &)>;

/// Applies `function` to each lane of up to three operands. An operand of one lane serves all.
template <class Function>
Action lanewise(const Ports &ports, int64_t cost, Function function) {
  auto port = [&](size_t index) { return &ports.in[std::min(index, ports.in.size() - 1)]->cells; };
  return [&machine = ports.machine, a = port(0), b = port(1), c = port(2), &out = ports.out.cells,
          cost, function] {
    size_t lanes = std::max({a->size(), b->size(), c->size()});
    machine.charge(cost * lanes);
    out.resize_for_overwrite(lanes);
    // A copy that no store can change stays in registers.
    const Function apply = function;
    const Cell *x = a->data(), *y = b->data(), *z = c->data();
    size_t xStep = a->size() > 1, yStep = b->size() > 1, zStep = c->size() > 1;
    for (Cell &result : out) {
      result = apply(*x, *y, *z);
      x += xStep, y += yStep, z += zStep;
    }
  };
}

/// `names` has spaces between them, and `results` has a meaning for each result.
void define(Meanings &meanings, llvm::StringRef names, const std::vector<LaneMeaning> &results);

void addIntegerOps(Meanings &meanings);
void addFloatOps(Meanings &meanings);

} // namespace tilescope::reference
