// The vector ops that make masks, or move lanes without computing.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vector;

namespace tilescope::reference {

Action rearrange(Machine &machine, ValueRange operands, Value result,
                 function_ref<Source(ArrayRef<int64_t>)> sourceOf) {
  /// Lanes that come from one operand, `step` apart. Those of no operand are poison.
  struct Run {
    const Cells *from;
    int64_t first, step, count;
  };
  std::vector<Run> runs;
  Slots in = machine.slots(operands);
  int64_t lanes = machine.cellCount(result.getType());
  forEachIndex(machine.shapeOf(result.getType()), [&](ArrayRef<int64_t> index) {
    auto [operand, lane] = sourceOf(index);
    const Cells *from = lane < 0 ? nullptr : &in[operand]->cells;
    Run *run = runs.empty() || runs.back().from != from ? nullptr : &runs.back();
    if (run && run->count == 1)
      run->step = lane - run->first;
    if (run && lane == run->first + run->count * run->step)
      ++run->count;
    else
      runs.push_back({from, lane, 0, 1});
  });
  return [&machine, runs, lanes, &out = machine.at(result).cells] {
    machine.charge(lanes / 2 + 2 * runs.size());
    out.resize_for_overwrite(lanes);
    Cell *next = out.data();
    for (auto [from, first, step, count] : runs) {
      static const Cell poison = Cell::poison();
      for (const Cell *source = from ? &(*from)[first] : &poison; count > 0;
           --count, source += step)
        *next++ = *source;
    }
  };
}

Action shuffle(Machine &machine, Operation *op, ArrayRef<int64_t> picks) {
  Extents first = machine.shapeOf(op->getOperand(0).getType());
  int64_t rows = first.empty() ? 1 : first.front();
  Extents strides = denseStrides(machine.shapeOf(op->getResult(0).getType()));
  return rearrange(machine, op->getOperands(), op->getResult(0), [&](ArrayRef<int64_t> index) {
    // A scalable shuffle repeats its one pattern.
    int64_t row = picks[index.front() % picks.size()];
    int64_t within = offsetOf(index.drop_front(), ArrayRef(strides).drop_front());
    if (row < 0)
      return Source{0, -1};
    return Source{row >= rows, (row >= rows ? row - rows : row) * strides.front() + within};
  });
}

namespace {

Extents stridesOf(Machine &machine, Value value) {
  return denseStrides(machine.shapeOf(value.getType()));
}

Extents integersOf(ArrayAttr list) {
  return Extents(
      llvm::map_range(list.getAsRange<IntegerAttr>(), std::mem_fn(&IntegerAttr::getInt)));
}

Action broadcast(Machine &machine, BroadcastOp op) {
  Extents shape = machine.shapeOf(op.getSourceType()), strides = denseStrides(shape);
  for (auto [size, stride] : llvm::zip(shape, strides))
    stride *= size != 1;
  return rearrange(machine, op->getOperands(), op, [&](ArrayRef<int64_t> index) {
    return Source{0, offsetOf(index.take_back(shape.size()), strides)};
  });
}

Action transpose(Machine &machine, TransposeOp op) {
  Extents strides = stridesOf(machine, op.getVector()), permuted;
  for (int64_t axis : op.getPermutation())
    permuted.push_back(strides[axis]);
  return rearrange(machine, op->getOperands(), op,
                   [&](ArrayRef<int64_t> index) { return Source{0, offsetOf(index, permuted)}; });
}

Action shuffleRows(Machine &machine, ShuffleOp op) { return shuffle(machine, op, op.getMask()); }

Action interleave(Machine &machine, Operation *op) {
  Extents strides = stridesOf(machine, op->getResult(0));
  return rearrange(machine, op->getOperands(), op->getResult(0), [&](ArrayRef<int64_t> index) {
    int64_t lane = offsetOf(index, strides);
    return Source{static_cast<unsigned>(lane % 2), lane / 2};
  });
}

Action deinterleave(Machine &machine, DeinterleaveOp op) {
  Extents strides = stridesOf(machine, op.getRes1());
  auto half = [&](int64_t parity) {
    return rearrange(
        machine, op->getOperands(), op->getResult(parity),
        [&](ArrayRef<int64_t> index) { return Source{0, 2 * offsetOf(index, strides) + parity}; });
  };
  return [even = half(0), odd = half(1)]() mutable {
    even();
    odd();
  };
}

Action fromElements(Machine &machine, FromElementsOp op) {
  unsigned next = 0;
  return rearrange(machine, op.getElements(), op, [&](auto) { return Source{next++, 0}; });
}

Action toElements(Machine &machine, ToElementsOp op) {
  return
      [&machine, &in = machine.at(op.getSource()).cells, results = machine.slots(op.getResults())] {
        machine.charge(results.size());
        for (auto [result, cell] : llvm::zip(results, in))
          setScalar(result->cells, cell);
      };
}

Action extractSlice(Machine &machine, ExtractStridedSliceOp op) {
  Extents strides = stridesOf(machine, op.getSource());
  int64_t start = offsetOf(integersOf(op.getOffsets()), strides);
  return rearrange(machine, op->getOperands(), op, [&](ArrayRef<int64_t> index) {
    return Source{0, start + offsetOf(index, strides)};
  });
}

/// `destination`, with `value` in place of the lanes from `offsets` on.
Action insertAt(Machine &machine, Operation *op, Value value, OpOperand &destination,
                ArrayRef<int64_t> offsets) {
  Extents part = machine.shapeOf(value.getType());
  Extents whole = stridesOf(machine, op->getResult(0)), rows;
  int64_t length = part.empty() ? 1 : std::exchange(part.back(), 1);
  forEachIndex(part, [&](ArrayRef<int64_t> index) {
    rows.push_back(offsetOf(offsets, whole) +
                   offsetOf(index, ArrayRef(whole).take_back(part.size())));
  });
  if (rows.front() < 0 || rows.back() > machine.cellCount(op->getResult(0).getType()) - length)
    unsupported("inserts past the end");
  return [&machine, rows, length, &in = machine.at(value).cells, old = machine.operand(destination),
          &out = machine.at(op->getResult(0)).cells] {
    machine.charge(old.cost() + in.size() / 2);
    old.handCellsTo(out);
    for (size_t row = 0; row < rows.size(); ++row)
      std::copy_n(&in[row * length], length, &out[rows[row]]);
  };
}

Action insertSlice(Machine &machine, InsertStridedSliceOp op) {
  return insertAt(machine, op, op.getValueToStore(), op.getDestMutable(),
                  integersOf(op.getOffsets()));
}

/// The position of a scalable part counts in units of `vscale`.
int64_t scaledPosition(Machine &machine, Operation *op, Value part) {
  int64_t position = op->getAttrOfType<IntegerAttr>("pos").getInt();
  bool scalable = cast<VectorType>(part.getType()).isScalable();
  return elementCount({position, scalable ? machine.options.vscale : 1});
}

/// LLVM's dialect has the destination first.
Action scalableInsert(Machine &machine, Operation *op) {
  unsigned part = isa<ScalableInsertOp>(op) ? 0 : 1;
  return insertAt(machine, op, op->getOperand(part), op->getOpOperand(1 - part),
                  scaledPosition(machine, op, op->getOperand(part)));
}

Action scalableExtract(Machine &machine, Operation *op) {
  int64_t start = scaledPosition(machine, op, op->getResult(0));
  int64_t length = machine.cellCount(op->getOperand(0).getType());
  return rearrange(machine, op->getOperands(), op->getResult(0), [&](ArrayRef<int64_t> index) {
    return Source{0, start + index[0] < length ? start + index[0] : -1};
  });
}

/// Gives the first lane at an op's position, or nothing where that is outside the vector.
template <class Op>
auto positionOf(Machine &machine, Op op, Value vector) {
  Extents shape = machine.shapeOf(vector.getType());
  return [&machine, shape, strides = denseStrides(shape), fixed = op.getStaticPosition(),
          dynamic = machine.slots(op.getDynamicPosition())]() -> std::optional<int64_t> {
    int64_t lane = 0;
    Datum *const *given = dynamic.begin();
    for (size_t axis = 0; axis < fixed.size(); ++axis) {
      int64_t index = fixed[axis];
      if (ShapedType::isDynamic(index))
        index = machine.decisive((*given++)->cells.front());
      if (index < 0 || index >= shape[axis])
        return std::nullopt;
      lane += index * strides[axis];
    }
    return lane;
  };
}

Action extract(Machine &machine, ExtractOp op) {
  return [&machine, position = positionOf(machine, op, op.getSource()),
          count = machine.cellCount(op.getType()), &in = machine.at(op.getSource()).cells,
          &out = machine.at(op).cells] {
    machine.charge(count / 2);
    std::optional<int64_t> lane = position();
    if (!lane)
      out.assign(count, Cell::poison());
    else if (count == 1)
      setScalar(out, in[*lane]);
    else
      out.assign(&in[*lane], &in[*lane] + count);
  };
}

Action insert(Machine &machine, InsertOp op) {
  return [&machine, position = positionOf(machine, op, op.getDest()),
          &part = machine.at(op.getValueToStore()).cells,
          whole = machine.operand(op.getDestMutable()), &out = machine.at(op).cells] {
    machine.charge(whole.cost() + part.size() / 2);
    whole.handCellsTo(out);
    if (std::optional<int64_t> lane = position()) {
      llvm::copy(part, &out[*lane]);
    } else {
      machine.charge(out.size());
      out.assign(out.size(), Cell::poison());
    }
  };
}

Action bitcast(Machine &machine, Operation *op) {
  NumberType from = NumberType::of(op->getOperand(0).getType()),
             to = NumberType::of(op->getResult(0).getType());
  return [&machine, from, to, &in = machine.at(op->getOperand(0)).cells,
          &out = machine.at(op->getResult(0)).cells] {
    machine.charge(20 * in.size());
    out = in;
    if (from == to)
      return;
    for (Cell &cell : out)
      cell = withOpenNan(machine, cell, from);
    out = reinterpret(out, from, from.width, to, to.width);
  };
}

void fillMask(Machine &machine, Value result, ArrayRef<int64_t> limits) {
  Cells &lanes = machine.at(result).cells;
  Extents shape = machine.shapeOf(result.getType());
  machine.charge(6 * elementCount(shape));
  lanes.clear();
  forEachIndex(shape, [&](ArrayRef<int64_t> index) {
    lanes.push_back(Cell::ofTruth(index.empty() ? limits.front() > 0
                                                : std::ranges::equal(index, limits, std::less())));
  });
}

void createMask(Machine &machine, CreateMaskOp op) {
  fillMask(machine, op, machine.decisive(op.getOperands()));
}

Action constantMask(Machine &machine, ConstantMaskOp op) {
  Extents limits(op.getMaskDimSizes());
  for (auto [limit, scalable] : llvm::zip(limits, op.getType().getScalableDims()))
    limit *= scalable ? machine.options.vscale : 1;
  fillMask(machine, op, limits);
  return nullptr;
}

Action step(Machine &machine, Operation *op) {
  Type type = op->getResult(0).getType();
  NumberType number = NumberType::of(type);
  Cells lanes(machine.cellCount(type));
  for (auto [index, lane] : llvm::enumerate(lanes))
    lane = Cell::ofInteger(number.wrap(index));
  return alwaysGive(machine, op, std::move(lanes));
}

Action scale(Machine &machine, Operation *op) {
  return alwaysGive(machine, op, {Cell::ofInteger(machine.options.vscale)});
}

} // namespace

void addVectorShapes(Meanings &meanings) {
  meanings.addAll(broadcast, transpose, shuffleRows, deinterleave, fromElements, toElements,
                  extractSlice, insertSlice, extract, insert, createMask, constantMask);
  meanings.add("vector.interleave", interleave);
  meanings.add("llvm.intr.vector.interleave2", interleave);
  meanings.add("vector.scalable.insert", scalableInsert);
  meanings.add("llvm.intr.vector.insert", scalableInsert);
  meanings.add("vector.scalable.extract", scalableExtract);
  meanings.add("llvm.intr.vector.extract", scalableExtract);
  meanings.add("vector.shape_cast", passThrough);
  meanings.add("vector.bitcast", bitcast);
  meanings.add("llvm.bitcast", bitcast);
  meanings.add("vector.step", step);
  meanings.add("llvm.intr.stepvector", step);
  meanings.add("vector.vscale", scale);
  meanings.add("llvm.intr.vscale", scale);
}

} // namespace tilescope::reference
