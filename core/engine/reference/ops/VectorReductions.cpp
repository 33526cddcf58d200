// The vector ops that combine lanes, and the masks around them.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vector;

namespace tilescope::reference {

const Datum *enclosingMask(Machine &machine, Operation *op) {
  auto mask = dyn_cast<MaskOp>(op->getParentOp());
  return mask ? &machine.at(mask.getMask()) : nullptr;
}

Extents maskStridesOf(Operation *op, ArrayRef<int64_t> shape) {
  auto transfer = dyn_cast_if_present<VectorTransferOpInterface>(op);
  if (!transfer)
    return denseStrides(shape);
  // The mask has the order of the source's dimensions, and lacks those that are broadcast.
  Extents axes(shape.size(), -1), strides;
  for (auto [axis, expression] : llvm::zip(axes, transfer.getPermutationMap().getResults()))
    if (auto dimension = dyn_cast<AffineDimExpr>(expression))
      axis = dimension.getPosition();
  for (int64_t axis : axes) {
    int64_t stride = axis >= 0;
    for (auto [other, size] : llvm::zip(axes, shape))
      stride *= other > axis ? size : 1;
    strides.push_back(stride);
  }
  return strides;
}

namespace {

Action mask(Machine &machine, MaskOp op) {
  const Datum *otherwise = op.getPassthru() ? &machine.at(op.getPassthru()) : nullptr;
  Extents shape = otherwise ? machine.shapeOf(op.getPassthru().getType()) : Extents();
  return [&machine, &body = machine.code(op.getMaskRegion()), otherwise, shape,
          strides = maskStridesOf(op.getMaskableOp(), shape),
          &flags = machine.at(op.getMask()).cells, results = machine.slots(op.getResults())] {
    machine.pass(machine.run(body).yielded, results);
    if (!otherwise)
      return;
    size_t lane = 0;
    forEachIndex(shape, [&](ArrayRef<int64_t> index) {
      if (!machine.decisive(flags[offsetOf(index, strides)]))
        results.front()->cells[lane] = otherwise->cells[lane];
      ++lane;
    });
  };
}

/// Combines the lanes of `source` along the dimensions that `reduced` marks.
Action reduce(Machine &machine, Operation *op, StringRef kind, Value source, Value start,
              ArrayRef<bool> reduced, const Datum *flags) {
  Extents shape = machine.shapeOf(source.getType()), kept = shape, targets;
  for (auto [size, gone] : llvm::zip(kept, reduced))
    size = gone ? 1 : size;
  machine.charge(16 * elementCount(shape));
  Extents strides = denseStrides(kept);
  for (auto [stride, gone] : llvm::zip(strides, reduced))
    stride *= !gone;
  forEachIndex(shape,
               [&](ArrayRef<int64_t> index) { targets.push_back(offsetOf(index, strides)); });
  return [&machine, combine = Combiner(machine, op, kind, source.getType()), targets, flags,
          &in = machine.at(source).cells, first = start ? &machine.at(start) : nullptr,
          &out = machine.at(op->getResult(0)).cells] {
    machine.charge((3 + combine.cost()) * in.size());
    out = first ? first->cells : Cells{combine.neutral()};
    bool started = first;
    for (auto [lane, target] : llvm::enumerate(targets))
      if (!flags || machine.decisive(flags->cells[lane]))
        out[target] = std::exchange(started, true) ? combine(out[target], in[lane]) : in[lane];
  };
}

Action reduction(Machine &machine, ReductionOp op) {
  return reduce(machine, op, stringifyEnum(op.getKind()), op.getVector(), op.getAcc(), true,
                enclosingMask(machine, op));
}

Action multiReduction(Machine &machine, MultiDimReductionOp op) {
  return reduce(machine, op, stringifyEnum(op.getKind()), op.getSource(), op.getAcc(),
                op.getReductionMask(), enclosingMask(machine, op));
}

void scan(Machine &machine, ScanOp op) {
  Combiner combine(machine, op, stringifyEnum(op.getKind()), op.getSourceType());
  Extents shape = machine.shapeOf(op.getSourceType());
  int64_t length = shape[op.getReductionDim()], stride = denseStrides(shape)[op.getReductionDim()];
  const Cells &in = machine.at(op.getSource()).cells;
  Cells &out = machine.at(op.getDest()).cells = in;
  Cells &totals = machine.at(op.getAccumulatedValue()).cells =
      machine.at(op.getInitialValue()).cells;
  machine.charge((15 + combine.cost()) * in.size());
  for (int64_t lane = 0; lane < std::ssize(in); ++lane) {
    Cell &total = totals[lane / (stride * length) * stride + lane % stride];
    if (lane / stride % length > 0)
      total = combine(total, in[op.getInclusive() ? lane : lane - stride]);
    else if (op.getInclusive())
      total = in[lane];
    out[lane] = total;
  }
}

Action outerProduct(Machine &machine, OuterProductOp op) {
  Combiner combine(machine, op, stringifyEnum(op.getKind()), op.getType());
  return [&machine, combine, flags = enclosingMask(machine, op),
          in = machine.slots(op->getOperands()), &out = machine.at(op).cells] {
    const Cells &left = in[0]->cells, &right = in[1]->cells;
    const Datum *start = in.size() > 2 ? in[2] : nullptr;
    machine.charge(((flags ? 6 : 0) + combine.cost()) * left.size() * right.size());
    if (start)
      out = start->cells;
    else
      out.resize_for_overwrite(left.size() * right.size());
    for (size_t row = 0; row < left.size(); ++row) {
      Cell *lanes = &out[row * right.size()];
      if (start && !flags) {
        combine.accumulate({lanes, 1}, {&left[row], 0}, {right.data(), 1}, right.size(), true);
        continue;
      }
      for (size_t column = 0; column < right.size(); ++column) {
        bool on = !flags || machine.decisive(flags->cells[row * right.size() + column]);
        if (!start)
          lanes[column] = combine.multiply(left[row], right[column])
                              .doubted(on ? State::Defined : State::Undefined);
        else if (on)
          combine.accumulate({lanes + column, 1}, {&left[row], 0}, {&right[column], 1}, 1, true);
      }
    }
  };
}

/// Gives a contraction's operand in the type of its result. Signless integers extend their sign.
auto promoted(Machine &machine, Value operand, NumberType to) {
  NumberType from = NumberType::of(operand.getType());
  bool isSigned = !getElementTypeOrSelf(operand).isUnsignedInteger();
  if (from.isFloat() != to.isFloat())
    unsupported("mixes floats and integers");
  return [&in = machine.at(operand).cells, from, to, isSigned, converted = Cells()]() mutable {
    if (to.isFloat() || (isSigned && from.width <= to.width))
      return in.data();
    converted = in;
    for (Cell &cell : converted)
      cell = Integers{to}.convert(cell, from, isSigned);
    return converted.data();
  };
}

Action contract(Machine &machine, ContractionOp op) {
  SmallVector<AffineMap, 4> maps = op.getIndexingMapsArray();
  Extents sizes(maps.front().getNumDims(), 1);
  std::array<Extents, 3> steps;
  for (auto [operand, map, step] : llvm::zip(op->getOperands(), maps, steps)) {
    Extents shape = machine.shapeOf(operand.getType());
    step.resize(sizes.size());
    for (auto [axis, size, stride] : llvm::enumerate(shape, denseStrides(shape))) {
      sizes[map.getDimPosition(axis)] = size;
      step[map.getDimPosition(axis)] = stride;
    }
  }
  Extents maskSteps = denseStrides(sizes), rows = sizes;
  // The longest parallel loop runs innermost, which keeps the order of each sum.
  size_t inner = sizes.size() - 1;
  for (size_t loop = 0; loop < sizes.size(); ++loop)
    if (steps[2][loop] != 0 && (steps[2][inner] == 0 || sizes[loop] >= sizes[inner]))
      inner = loop;
  rows[inner] = 1;
  NumberType type = NumberType::of(op.getType());
  Combiner combine(machine, op, stringifyEnum(op.getKind()), op.getType());
  const Datum *flags = enclosingMask(machine, op);
  int64_t cost = 15 * elementCount(rows) + ((flags ? 6 : 0) + combine.cost()) * elementCount(sizes);
  return [&machine, combine, flags, cost, steps, maskSteps, rows, inner, length = sizes[inner],
          lhs = promoted(machine, op.getLhs(), type), rhs = promoted(machine, op.getRhs(), type),
          start = machine.operand(op.getAccMutable()), &out = machine.at(op).cells]() mutable {
    machine.charge(cost);
    const Cell *left = lhs(), *right = rhs();
    start.handCellsTo(out);
    forEachIndex(rows, [&](ArrayRef<int64_t> point) {
      Combiner::Row<const Cell> a{left + offsetOf(point, steps[0]), steps[0][inner]},
          b{right + offsetOf(point, steps[1]), steps[1][inner]};
      Combiner::Row<Cell> totals{&out[offsetOf(point, steps[2])], steps[2][inner]};
      if (!flags)
        return combine.accumulate(totals, a, b, length, false);
      const Cell *flag = &flags->cells[offsetOf(point, maskSteps)];
      for (int64_t lane = 0; lane < length; ++lane)
        if (machine.decisive(flag[lane * maskSteps[inner]]))
          combine.accumulate({&totals[lane], 0}, {&a[lane], 0}, {&b[lane], 0}, 1, false);
    });
  };
}

/// LLVM's reduction with a start, a mask and a length.
Action predicatedReduction(Machine &machine, Operation *op, StringRef kind) {
  Datum &flags = machine.scratch();
  return [&machine, &flags, in = machine.slots(op->getOperands()),
          run = reduce(machine, op, kind, op->getOperand(1), op->getOperand(0), true,
                       &flags)]() mutable {
    flags.cells = in[2]->cells;
    for (auto lane = static_cast<size_t>(machine.decisive(in[3]->cells.front()));
         lane < flags.cells.size(); ++lane)
      flags.cells[lane] = Cell::ofTruth(false);
    run();
  };
}

} // namespace

void addVectorReductions(Meanings &meanings) {
  meanings.addAll(mask, reduction, multiReduction, scan, outerProduct, contract);
  const std::pair<const char *, const char *> lowered[]{
      {"add", "add"},      {"mul", "mul"},           {"and", "and"},          {"or", "or"},
      {"xor", "xor"},      {"smax", "maxsi"},        {"smin", "minsi"},       {"umax", "maxui"},
      {"umin", "minui"},   {"fadd", "add"},          {"fmul", "mul"},         {"fmax", "maxnumf"},
      {"fmin", "minnumf"}, {"fmaximum", "maximumf"}, {"fminimum", "minimumf"}};
  for (auto [name, kind] : lowered) {
    meanings.add(
        formatText("llvm.intr.vp.reduce.{0}", name),
        [kind](Machine &machine, Operation *op) { return predicatedReduction(machine, op, kind); });
    meanings.add(formatText("llvm.intr.vector.reduce.{0}", name),
                 [kind](Machine &machine, Operation *op) {
                   Value start = op->getNumOperands() > 1 ? op->getOperand(0) : Value();
                   return reduce(machine, op, kind, op->getOperands().back(), start, true, nullptr);
                 });
  }
}

} // namespace tilescope::reference
