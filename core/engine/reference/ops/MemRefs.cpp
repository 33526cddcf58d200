// The memref dialect.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"
#include "core/numerics/Calling.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;
using namespace mlir::memref;

namespace tilescope::reference {
namespace {

/// A descriptor's figures, in elements of the memref and from its own base.
View layoutOf(Machine &machine, Value value) {
  return figuresOf(
      machine.descriptorOf(machine.at(value), isa<UnrankedMemRefType>(value.getType())));
}

/// A memref whose layout has no strides is kept in row-major order, since its elements are all
/// distinct. That holds only as long as nothing looks at the memory beneath.
void requireStrides(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    unsupported("looks beneath a layout that has no strides");
}

/// Undefined behaviour unless the type allows the view.
void requireLayout(Type type, const View &view) {
  requireShape(type, view.sizes);
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.isStrided() || view.size() == 0)
    return;
  auto [strides, offset] = memref.getStridesAndOffset();
  bool fits = ShapedType::isDynamic(offset) || offset == view.offset;
  for (auto [declared, stride, size] : llvm::zip(strides, view.strides, view.sizes))
    fits &= ShapedType::isDynamic(declared) || declared == stride || size == 1;
  if (!fits || (memref.getLayout().isIdentity() && !view.isDense()))
    undefined("gives the type {0} to a view with the strides [{1:$[, ]}] and the offset {2}",
              debugString(type), llvm::make_range(view.strides.begin(), view.strides.end()),
              view.offset);
}

/// Makes the op's result another view of its first operand's buffer.
void setView(Machine &machine, Operation *op, const View &view) {
  Value source = op->getOperand(0), result = op->getResult(0);
  Datum base{machine.descriptorOf(machine.at(source), isa<UnrankedMemRefType>(source.getType()))};
  Cells cells = withView(base, view).cells;
  machine.at(result).cells =
      isa<UnrankedMemRefType>(result.getType()) ? machine.unrankedOf(cells) : cells;
}

/// The cells of one element.
struct Place {
  Buffer *buffer;
  int64_t offset;
};

Place placeOf(Machine &machine, const Datum &memref, NumberType type, int64_t lanes,
              ArrayRef<int64_t> indices) {
  const Cell *sizes = &memref.cells[2] + 1, *strides = sizes + indices.size();
  auto [buffer, start] = machine.locate(machine.decisive(memref.cells[1]), type);
  int64_t offset = memref.cells[2].integer();
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    int64_t index = indices[axis];
    if (index < 0 || index >= sizes[axis].integer())
      undefined("uses index {0} in dimension {1} of {2}, whose size is {3}", index, axis,
                buffer->title(), sizes[axis].integer());
    offset += index * strides[axis].integer();
  }
  return {buffer, start + offset * lanes};
}

Action load(Machine &machine, LoadOp op) {
  return loadElement(machine, op.getMemref(), op, {machine, op.getIndices()});
}

Action store(Machine &machine, StoreOp op) {
  return storeElement(machine, op.getMemref(), op.getValue(), {machine, op.getIndices()});
}

/// Replaces an element, and gives what it held before.
Cell updateAtomically(Machine &machine, Value memref, ValueRange indices,
                      function_ref<Cell(Cell)> update) {
  View view = machine.view(memref);
  return machine.updateAtomically(*view.buffer, view.checkedOffset(machine.decisive(indices)),
                                  update);
}

void atomicUpdate(Machine &machine, AtomicRMWOp op) {
  Combiner combine(machine, op, stringifyEnum(op.getKind()), op.getType());
  Cell term = machine.at(op.getValue()).cells.front();
  machine.at(op).cells = {updateAtomically(machine, op.getMemref(), op.getIndices(),
                                           [&](Cell old) { return combine(old, term); })};
}

void genericAtomicUpdate(Machine &machine, GenericAtomicRMWOp op) {
  Code &body = machine.code(op.getRegion());
  machine.at(op).cells = {updateAtomically(machine, op.getMemref(), op.getIndices(), [&](Cell old) {
    body.arguments.front()->cells = {old};
    return machine.run(body).yielded.front().datum->cells.front();
  })};
}

template <class Op>
void allocate(Machine &machine, Op op) {
  machine.at(op) = allocateMemRef(machine, op.getType(),
                                  machine.mixed(op.getType().getShape(), op.getDynamicSizes()),
                                  std::is_same_v<Op, AllocaOp> ? Buffer::Stack : Buffer::Heap);
}

void deallocate(Machine &machine, DeallocOp op) {
  bool unranked = isa<UnrankedMemRefType>(op.getMemref().getType());
  machine.free(machine.decisive(machine.descriptorOf(machine.at(op.getMemref()), unranked)[0]));
}

void reallocate(Machine &machine, ReallocOp op) {
  View old = machine.view(op.getSource());
  Extents shape = machine.mixed(op.getType().getShape(), op->getOperands().drop_front());
  Datum result = allocateMemRef(machine, op.getType(), shape, Buffer::Heap);
  View fresh = machine.view(result, op.getType());
  old.sizes[0] = fresh.sizes[0] = std::min(old.sizes[0], shape[0]);
  machine.copy(old, fresh);
  machine.free(machine.at(op.getSource()).cells[0].bits);
  machine.at(op) = std::move(result);
}

void getGlobal(Machine &machine, GetGlobalOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  machine.at(op).cells = descriptor(machine.addressOf(machine.symbol(op, op.getName())), 0, shape,
                                    denseStrides(shape));
}

void copy(Machine &machine, CopyOp op) {
  View from = machine.view(op.getSource()), to = machine.view(op.getTarget());
  if (from.buffer == to.buffer && from.buffer->shared)
    undefined("copies within a buffer that was passed twice");
  machine.copy(from, to);
}

Action dimension(Machine &machine, Operation *op) {
  Value source = op->getOperand(0);
  return [&machine, &shaped = machine.at(source), &axis = machine.at(op->getOperand(1)),
          unranked = isa<UnrankedMemRefType>(source.getType()),
          &out = machine.at(op->getResult(0)).cells] {
    machine.charge(unranked ? 100 : 2);
    Cells ranked = unranked ? machine.descriptorOf(shaped, true) : Cells();
    const Cells &cells = unranked ? ranked : shaped.cells;
    auto index = static_cast<uint64_t>(machine.decisive(axis.cells.front()));
    if (index >= (cells.size() - 3) / 2)
      undefined("asks for a dimension that is not there");
    setScalar(out, cells[3 + index]);
  };
}

Action rank(Machine &machine, Operation *op) {
  return [&machine, op] {
    machine.charge(80);
    machine.at(op->getResult(0)).cells = {
        Cell::ofInteger(layoutOf(machine, op->getOperand(0)).sizes.size())};
  };
}

void castLayout(Machine &machine, CastOp op) {
  if (!isa<MemRefType>(op.getType()))
    requireStrides(op.getSource().getType());
  View view = layoutOf(machine, op.getSource());
  requireLayout(op.getType(), view);
  setView(machine, op, view);
}

/// MLIR's own answer goes by the strides. It fails where those have a step, and where they are
/// dynamic it may not fit the shape.
llvm::SmallBitVector droppedDimsOf(SubViewOp op) {
  ArrayRef<int64_t> sizes = op.getStaticSizes(), shape = op.getType().getShape();
  if (llvm::all_of(op.getStaticStrides(), [](int64_t step) { return step == 1; })) {
    llvm::SmallBitVector kept = ~op.getDroppedDims();
    if (llvm::equal(shape, llvm::map_range(kept.set_bits(), [&](int dim) { return sizes[dim]; })))
      return ~kept;
  }
  llvm::SmallBitVector dropped(sizes.size());
  auto byShape = *computeRankReductionMask(sizes, shape);
  for (unsigned dim : byShape)
    dropped.set(dim);
  return dropped;
}

Action subview(Machine &machine, SubViewOp op) {
  return [&machine, op, dropped = droppedDimsOf(op),
          stated = op.getType().getStridesAndOffset().first]() mutable {
    machine.charge(200);
    View whole = layoutOf(machine, op.getSource());
    whole.buffer = &machine.bufferAt(machine.decisive(machine.at(op.getSource()).cells[1]));
    View part = sliceOf(machine, op, whole).without(dropped);
    // The type tells which of several sizes of 1 is left.
    for (auto [size, stride, inType] : llvm::zip(part.sizes, part.strides, stated))
      if (size == 1 && ShapedType::isStatic(inType))
        stride = inType;
    setView(machine, op, part);
  };
}

void reinterpretCast(Machine &machine, ReinterpretCastOp op) {
  requireStrides(op.getSource().getType());
  View view{nullptr, machine.mixed(op.getStaticOffsets(), op.getOffsets()).front(),
            machine.mixed(op.getStaticSizes(), op.getSizes()),
            machine.mixed(op.getStaticStrides(), op.getStrides())};
  requireShape(op.getType(), view.sizes);
  setView(machine, op, view);
}

void collapseShape(Machine &machine, CollapseShapeOp op) {
  View source = layoutOf(machine, op.getSrc()), result{nullptr, source.offset};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    int64_t size = 1, stride = source.strides[group.back()];
    for (int64_t axis : llvm::reverse(group)) {
      if (size == 1 && source.sizes[axis] != 1)
        stride = source.strides[axis];
      if (source.sizes[axis] != 1 && source.strides[axis] != size * stride && source.size() > 0)
        undefined("joins dimensions that are not contiguous");
      size *= source.sizes[axis];
    }
    result.sizes.push_back(size);
    result.strides.push_back(stride);
  }
  setView(machine, op, result);
}

void expandShape(Machine &machine, ExpandShapeOp op) {
  View source = layoutOf(machine, op.getSrc());
  Extents shape = machine.mixed(op.getStaticOutputShape(), op.getOutputShape());
  requireShape(op.getType(), shape);
  View result{nullptr, source.offset, shape, Extents(shape.size(), 1)};
  for (auto [group, size, stride] :
       llvm::zip(op.getReassociationIndices(), source.sizes, source.strides)) {
    int64_t span = 1;
    for (int64_t axis : llvm::reverse(group))
      result.strides[axis] = stride * std::exchange(span, span * shape[axis]);
    if (span != size)
      undefined("splits a dimension of {0} into sizes of another product", size);
  }
  setView(machine, op, result);
}

void reshape(Machine &machine, ReshapeOp op) {
  View source = layoutOf(machine, op.getSource());
  Extents shape;
  for (Cell size : machine.read(machine.view(op.getShape())))
    shape.push_back(machine.decisive(size));
  requireShape(op.getType(), shape);
  if (elementCount(shape) != source.size())
    undefined("gives {0} elements the shape {1}", source.size(), extentsText(shape));
  setView(machine, op, {nullptr, source.offset, shape, denseStrides(shape)});
}

void transpose(Machine &machine, TransposeOp op) {
  View source = layoutOf(machine, op.getIn());
  requireStrides(op.getIn().getType());
  Formula permuted(op.getPermutation());
  setView(machine, op, {nullptr, source.offset, permuted(source.sizes), permuted(source.strides)});
}

void viewBytes(Machine &machine, ViewOp op) {
  Extents shape = machine.mixed(op.getType().getShape(), op.getSizes());
  requireShape(op.getType(), shape);
  setView(machine, op, {nullptr, 0, shape, denseStrides(shape)});
  machine.at(op).cells[1].bits += machine.decisive(op.getByteShift());
}

void extractMetadata(Machine &machine, ExtractStridedMetadataOp op) {
  Cells cells = machine.at(op.getSource()).cells;
  machine.at(op.getBaseBuffer()).cells = {cells[0], cells[1], Cell()};
  for (auto [result, cell] : llvm::zip(op.getResults().drop_front(), llvm::drop_begin(cells, 2)))
    machine.at(result).cells = {cell};
}

void extractPointer(Machine &machine, ExtractAlignedPointerAsIndexOp op) {
  requireStrides(op.getSource().getType());
  bool unranked = isa<UnrankedMemRefType>(op.getSource().getType());
  machine.at(op).cells = {machine.descriptorOf(machine.at(op.getSource()), unranked)[1]};
}

void distinctObjects(Machine &machine, DistinctObjectsOp op) {
  for (Value memref : op.getOperands())
    if (machine.view(memref).buffer->shared)
      undefined("is given a buffer that was passed twice");
  passThrough(machine, op)();
}

} // namespace

Action loadElement(Machine &machine, Value memref, Value result, Indices indices) {
  return [&machine, &source = machine.at(memref), type = NumberType::of(result.getType()),
          lanes = machine.cellCount(result.getType()), indices = std::move(indices),
          &out = machine.at(result).cells]() mutable {
    auto [buffer, offset] = placeOf(machine, source, type, lanes, indices());
    machine.charge(10);
    out.resize_for_overwrite(lanes);
    machine.read(*buffer, offset, 1, lanes, out.data());
  };
}

Action storeElement(Machine &machine, Value memref, Value value, Indices indices) {
  return [&machine, &target = machine.at(memref), type = NumberType::of(value.getType()),
          indices = std::move(indices), &in = machine.at(value).cells]() mutable {
    auto [buffer, offset] = placeOf(machine, target, type, in.size(), indices());
    machine.charge(10);
    machine.write(*buffer, offset, 1, in.size(), in.data());
  };
}

Datum allocateMemRef(Machine &machine, MemRefType type, ArrayRef<int64_t> sizes,
                     Buffer::Kind kind) {
  requireShape(type, sizes);
  Placement placement{{}, 0, elementCount(sizes)};
  llvm::append_range(placement.strides, denseStrides(sizes));
  if (!type.getLayout().isIdentity() && type.isStrided()) {
    machine.chargeForCells(placement.length);
    auto [declared, offset] = type.getStridesAndOffset();
    placement =
        placementOf({.strides = {declared.begin(), declared.end()}, .offset = offset}, sizes);
  }
  int64_t lanes = elementCount(machine.shapeOf(type.getElementType()));
  uint64_t address =
      machine.allocate(machine.numberType(type), elementCount({placement.length, lanes}), kind);
  return {descriptor(address, placement.offset, sizes, placement.strides)};
}

void addMemRefs(Meanings &meanings) {
  meanings.addAll(load, store, atomicUpdate, genericAtomicUpdate, allocate<AllocOp>,
                  allocate<AllocaOp>, deallocate, reallocate, getGlobal, copy, castLayout, subview,
                  reinterpretCast, collapseShape, expandShape, reshape, transpose, viewBytes,
                  extractMetadata, extractPointer, distinctObjects);
  for (StringRef dialect : {"memref", "tensor"}) {
    meanings.add((dialect + ".dim").str(), dimension);
    meanings.add((dialect + ".rank").str(), rank);
  }
  meanings.add("memref.assume_alignment", passThrough);
  meanings.add("memref.memory_space_cast", passThrough);
  meanings.add("memref.prefetch", doNothing);
}

} // namespace tilescope::reference
