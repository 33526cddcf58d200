#include "core/engine/reference/Meanings.h"

#include "llvm/ADT/StringSwitch.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

using namespace mlir;

namespace tilescope::reference {

const Meaning *Meanings::find(Operation *op) {
  static const Meanings all = [] {
    Meanings meanings;
    for (auto add : {addElementwise, addControlFlow, addParallelLoops, addAffine, addTensors,
                     addMemRefs, addBufferization, addLinalg, addVectorShapes, addVectorMemory,
                     addVectorReductions, addLlvm, addLlvmIntrinsics, addDma, addTosa, addPrinting})
      add(meanings);
    return meanings;
  }();
  static const Meaning structured = structuredOp;
  if (isa<linalg::LinalgOp>(op))
    return &structured;
  auto found = all.byName.find(op->getName().getStringRef());
  return found == all.byName.end() ? nullptr : &found->second;
}

Action passThrough(Machine &machine, Operation *op) {
  return [&machine, from = machine.operands(op->getOperands().take_front(op->getNumResults())),
          to = machine.slots(op->getResults())] { machine.pass(from, to); };
}

Action doNothing(Machine &, Operation *) { return nullptr; }

Action alwaysGive(Machine &machine, Operation *op, Cells cells) {
  if (std::ssize(cells) != machine.cellCount(op->getResult(0).getType()))
    unsupported("holds a constant of another kind");
  machine.at(op->getResult(0)).cells = std::move(cells);
  return nullptr;
}

Combiner::Combiner(Machine &machine, Operation *op, StringRef name, Type type)
    : kind(name), floats(machine.floats(op, type)), integers{floats.type},
      assigns(name == "assign") {
  using enum IntegerOp;
  floats.anyOrder = true;
  integerOp = llvm::StringSwitch<IntegerOp>(name)
                  .StartsWith("mul", Multiply)
                  .StartsWith("maxs", MaxSigned)
                  .StartsWith("maxu", MaxUnsigned)
                  .StartsWith("mins", MinSigned)
                  .StartsWith("minu", MinUnsigned)
                  .StartsWith("and", And)
                  .StartsWith("or", Or)
                  .StartsWith("xor", Xor)
                  .Default(Add);
  function = floatFunctionNamed(name.drop_back());
}

Cell Combiner::operator()(Cell a, Cell b) const {
  if (assigns)
    return b;
  if (!floats.type.isFloat())
    return integers.compute(integerOp, a, b);
  if (function)
    return floats.apply(*function, a, b);
  if (integerOp == IntegerOp::Multiply)
    return multiply(a, b);
  return floats.plain() ? floats.roundedPlainly(a.real() + b.real(), std::max(a.state, b.state))
                        : floats.add(a, b);
}

Cell Combiner::multiply(Cell a, Cell b) const {
  if (!floats.type.isFloat())
    return integers.compute(IntegerOp::Multiply, a, b);
  return floats.plain() ? floats.roundedPlainly(a.real() * b.real(), std::max(a.state, b.state))
                        : floats.multiply(a, b);
}

void Combiner::accumulate(Row<Cell> totals, Row<const Cell> a, Row<const Cell> b, int64_t count,
                          bool fused) const {
  bool sumsFloats = floats.type.isFloat() && !function && integerOp == IntegerOp::Add;
  if (!sumsFloats || !floats.plain()) {
    for (int64_t index = 0; index < count; ++index)
      totals[index] = sumsFloats && fused
                          ? floats.fusedMultiplyAdd(a[index], b[index], totals[index])
                          : (*this)(totals[index], multiply(a[index], b[index]));
    return;
  }
  const Floats rules = floats;
  for (int64_t index = 0; index < count; ++index) {
    const Cell &x = a[index], &y = b[index];
    Cell &total = totals[index];
    double sum = fused ? rules.fused(x.real(), y.real(), total.real())
                       : total.real() + rules.type.round(x.real() * y.real());
    total = rules.roundedPlainly(sum, std::max(total.state, std::max(x.state, y.state)));
  }
}

Cell Combiner::neutral() const {
  using enum IntegerOp;
  // The documentation does not say what the largest or the smallest of no floats is.
  if (function)
    return Cell::ofReal(StringRef(kind).starts_with("max") ? -INFINITY : INFINITY, State::Unstable);
  if (floats.type.isFloat())
    return integerOp == Multiply ? Cell::ofReal(1) : (*this)(Cell::ofReal(0), Cell::ofReal(0));
  switch (integerOp) {
  case Multiply:
    return Cell::ofInteger(integers.type.wrap(1));
  case And:
  case MinUnsigned:
    return Cell::ofInteger(-1);
  case MaxSigned:
    return Cell::ofInteger(integers.type.leastInteger());
  case MinSigned:
    return Cell::ofInteger(~integers.type.leastInteger());
  default:
    return Cell::ofInteger(0);
  }
}

} // namespace tilescope::reference
