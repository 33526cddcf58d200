// The tensor dialect.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tensor;

namespace tilescope::reference {

View sliceOf(Machine &machine, OffsetSizeAndStrideOpInterface op, const View &whole) {
  return whole.slice(machine.mixed(op.getStaticOffsets(), op.getOffsets()),
                     machine.mixed(op.getStaticSizes(), op.getSizes()),
                     machine.mixed(op.getStaticStrides(), op.getStrides()));
}

namespace {

/// A tensor whose elements all share one cell.
Datum uniform(Machine &machine, RankedTensorType type, ValueRange dynamicSizes, Cell value) {
  Extents shape = machine.mixed(type.getShape(), dynamicSizes);
  requireShape(type, shape);
  Datum tensor = machine.tensorOf(machine.numberType(type), {}, value);
  tensor.cells = descriptor(0, 0, shape, Extents(shape.size()));
  return tensor;
}

void empty(Machine &machine, EmptyOp op) {
  machine.at(op) = uniform(machine, op.getType(), op.getDynamicSizes(),
                           machine.garbage(machine.numberType(op.getType())));
}

void splat(Machine &machine, SplatOp op) {
  machine.at(op) =
      uniform(machine, op.getType(), op.getDynamicSizes(), machine.at(op.getInput()).cells.front());
}

void fromElements(Machine &machine, FromElementsOp op) {
  Cells cells;
  for (Value element : op.getElements())
    cells.push_back(machine.at(element).cells.front());
  machine.at(op) =
      machine.tensorOf(machine.numberType(op.getType()), op.getType().getShape(), cells);
}

/// What a region makes of an element's indices.
Cell elementFrom(Machine &machine, Code &body, ArrayRef<int64_t> indices) {
  for (auto [argument, index] : llvm::zip(body.arguments, indices))
    setScalar(argument->cells, Cell::ofInteger(index));
  machine.charge(15);
  return machine.run(body).yielded.front().datum->cells.front();
}

void generate(Machine &machine, GenerateOp op) {
  Extents shape = machine.mixed(op.getType().getShape(), op.getDynamicExtents());
  Code &body = machine.code(op.getBody());
  machine.chargeForCells(elementCount(shape));
  Cells cells;
  forEachIndex(shape, [&](auto indices) { cells.push_back(elementFrom(machine, body, indices)); });
  machine.at(op) = machine.tensorOf(machine.numberType(op.getType()), shape, cells);
}

void pad(Machine &machine, PadOp op) {
  View source = machine.view(op.getSource());
  Extents low = machine.mixed(op.getStaticLow(), op.getLow()), shape;
  for (auto [size, before, after] :
       llvm::zip(source.sizes, low, machine.mixed(op.getStaticHigh(), op.getHigh()))) {
    if (before < 0 || after < 0)
      undefined("has a negative padding");
    shape.push_back(before + size + after);
  }
  requireShape(op.getType(), shape);
  Datum result = machine.tensorOf(source.buffer->type, shape);
  View whole = machine.view(result, op.getType());
  Code &body = machine.code(op.getRegion());
  machine.charge(6 * whole.size());
  forEachIndex(shape, [&](ArrayRef<int64_t> indices) {
    bool inside = true;
    for (auto [index, first, size] : llvm::zip(indices, low, source.sizes))
      inside &= index >= first && index < first + size;
    if (!inside)
      machine.write(*whole.buffer, offsetOf(indices, whole.strides),
                    elementFrom(machine, body, indices));
  });
  body.ran = true;
  machine.copy(source, whole.slice(low, source.sizes));
  machine.at(op) = std::move(result);
}

void castShape(Machine &machine, CastOp op) {
  requireShape(op.getType(), machine.view(op.getSource()).sizes);
  machine.pass(machine.operand(op->getOpOperand(0)), &machine.at(op));
}

void reshapeTo(Machine &machine, Operation *op, ArrayRef<int64_t> shape) {
  Value result = op->getResult(0);
  View view = machine.view(op->getOperand(0));
  requireShape(result.getType(), shape);
  if (elementCount(shape) != view.size())
    undefined("gives {0} elements the shape {1}", view.size(), extentsText(shape));
  bool dense = view.isDense();
  Datum source = dense ? machine.at(op->getOperand(0)) : machine.tensorCopyOf(view);
  machine.at(result) =
      withView(source, {nullptr, dense ? view.offset : 0, Extents(shape), denseStrides(shape)});
}

void collapseShape(Machine &machine, CollapseShapeOp op) {
  Extents sizes = machine.view(op.getSrc()).sizes, shape;
  for (const ReassociationIndices &group : op.getReassociationIndices())
    shape.push_back(llvm::product_of(ArrayRef(sizes).slice(group.front(), group.size())));
  reshapeTo(machine, op, shape);
}

void expandShape(Machine &machine, ExpandShapeOp op) {
  Extents shape = machine.mixed(op.getStaticOutputShape(), op.getOutputShape());
  for (auto [group, size] :
       llvm::zip(op.getReassociationIndices(), machine.view(op.getSrc()).sizes))
    if (llvm::product_of(ArrayRef(shape).slice(group.front(), group.size())) != size)
      undefined("splits a dimension of {0} into sizes of another product", size);
  reshapeTo(machine, op, shape);
}

void reshape(Machine &machine, ReshapeOp op) {
  Extents shape;
  for (Cell size : machine.read(machine.view(op.getShape())))
    shape.push_back(machine.decisive(size));
  reshapeTo(machine, op, shape);
}

void concat(Machine &machine, ConcatOp op) {
  size_t axis = op.getDim();
  Extents shape = machine.view(op.getInputs().front()).sizes, offsets(shape.size());
  for (Value input : op.getInputs().drop_front())
    shape[axis] += machine.view(input).sizes[axis];
  requireShape(op.getType(), shape);
  Datum result = machine.tensorOf(machine.numberType(op.getType()), shape);
  for (Value input : op.getInputs()) {
    View part = machine.view(input);
    shape[axis] = part.sizes[axis];
    machine.copy(part, machine.view(result, op.getType()).slice(offsets, shape));
    offsets[axis] += shape[axis];
  }
  machine.at(op) = std::move(result);
}

Action extract(Machine &machine, ExtractOp op) {
  return [&machine, &tensor = machine.at(op.getTensor()), type = op.getTensor().getType(),
          in = machine.slots(op.getIndices()), &out = machine.at(op).cells] {
    View view = machine.view(tensor, type);
    size_t lanes = 1;
    for (Datum *index : in)
      lanes = std::max(lanes, index->cells.size());
    machine.charge(20 + 15 * lanes);
    out.resize(lanes);
    Extents indices(in.size());
    for (auto [lane, result] : llvm::enumerate(out)) {
      State state = State::Defined;
      for (auto [index, operand] : llvm::zip(indices, in)) {
        Cell cell = operand->cells[operand->cells.size() > 1 ? lane : 0];
        index = cell.state == State::Unstable ? cell.integer() : machine.decisive(cell);
        state = std::max(state, cell.state);
      }
      result = machine.read(*view.buffer, view.checkedOffset(indices)).doubted(state);
    }
  };
}

Action insert(Machine &machine, InsertOp op) {
  return [&machine, op, destination = machine.operand(op.getDestMutable())]() mutable {
    machine.charge(120);
    View view = machine.updatable(destination, op.getType(), machine.at(op));
    machine.write(*view.buffer, view.checkedOffset(machine.decisive(op.getIndices())),
                  machine.at(op.getScalar()).cells.front());
  };
}

Action extractSlice(Machine &machine, ExtractSliceOp op) {
  return [&machine, op, dropped = op.getDroppedDims()]() mutable {
    machine.charge(200);
    machine.at(op) = withView(machine.at(op.getSource()),
                              sliceOf(machine, op, machine.view(op.getSource())).without(dropped));
  };
}

Action insertSlice(Machine &machine, InsertSliceOp op) {
  return [&machine, op, dropped = op.getDroppedDims(),
          destination = machine.operand(op.getDestMutable())]() mutable {
    machine.charge(300);
    View whole = machine.updatable(destination, op.getType(), machine.at(op));
    machine.copy(machine.view(op.getSource()), sliceOf(machine, op, whole).without(dropped));
  };
}

/// Calls `visit` with the slice of `whole` that each row of `indices` chooses along `axes`.
void forEachChosenSlice(Machine &machine, Value indices, ArrayRef<int64_t> axes, const View &whole,
                        function_ref<void(const View &)> visit) {
  Cells coordinates = machine.read(machine.view(indices));
  Extents offsets(whole.sizes.size()), sizes = whole.sizes;
  for (ArrayRef<Cell> row = coordinates; !row.empty(); row = row.drop_front(axes.size())) {
    for (auto [axis, coordinate] : llvm::zip(axes, row)) {
      offsets[axis] = machine.decisive(coordinate);
      sizes[axis] = 1;
    }
    machine.charge(150);
    visit(whole.slice(offsets, sizes));
  }
}

void gather(Machine &machine, GatherOp op) {
  View source = machine.view(op.getSource());
  Cells cells;
  forEachChosenSlice(machine, op.getIndices(), op.getGatherDims(), source, [&](const View &slice) {
    machine.charge(8 * slice.size());
    cells.append(machine.read(slice));
  });
  Extents shape = machine.view(op.getIndices()).sizes;
  shape.pop_back();
  bool keepsRank = op.getType().getRank() == std::ssize(shape) + std::ssize(source.sizes);
  for (auto [axis, size] : llvm::enumerate(source.sizes))
    if (bool chosen = llvm::is_contained(op.getGatherDims(), axis); !chosen || keepsRank)
      shape.push_back(chosen ? 1 : size);
  machine.at(op) = machine.tensorOf(source.buffer->type, shape, cells);
}

void scatter(Machine &machine, ScatterOp op) {
  Cells cells = machine.read(machine.view(op.getSource()));
  View whole =
      machine.updatable(machine.operand(op.getDestMutable()), op.getType(), machine.at(op));
  ArrayRef<Cell> rest = cells;
  DenseSet<int64_t> taken;
  forEachChosenSlice(machine, op.getIndices(), op.getScatterDims(), whole, [&](const View &slice) {
    if (!taken.insert(slice.offset).second || std::ssize(rest) < slice.size())
      undefined("writes one place twice, or more slices than it has");
    machine.write(slice, rest);
    rest = rest.drop_front(slice.size());
  });
}

} // namespace

void addTensors(Meanings &meanings) {
  meanings.addAll(empty, splat, fromElements, generate, pad, castShape, collapseShape, expandShape,
                  reshape, concat, extract, insert, extractSlice, insertSlice, gather, scatter);
}

} // namespace tilescope::reference
