// The vector ops that read and write memrefs and tensors.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vector;

namespace tilescope::reference {
namespace {

/// The elements from `indices` on that a vector of `shape` covers. They may pass the end of a row.
View windowOf(const View &memref, ArrayRef<int64_t> indices, ArrayRef<int64_t> shape) {
  View window{memref.buffer, memref.offset + offsetOf(indices, memref.strides), Extents(shape),
              Extents(ArrayRef(memref.strides).take_back(shape.size()))};
  // A memref of lower rank has one row, and one of rank 0 has one element.
  window.strides.insert(window.strides.begin(), shape.size() - window.strides.size(),
                        memref.strides.empty() ? 1 : 0);
  return window;
}

Action load(Machine &machine, LoadOp op) {
  return [&machine, &memref = machine.at(op.getBase()), type = op.getMemRefType(),
          indices = Indices(machine, op.getIndices()), shape = machine.shapeOf(op.getType()),
          &out = machine.at(op).cells]() mutable {
    loadVector(machine, machine.view(memref, type), indices(), shape, out);
  };
}

Action store(Machine &machine, StoreOp op) {
  return [&machine, &memref = machine.at(op.getBase()), type = op.getMemRefType(),
          indices = Indices(machine, op.getIndices()), shape = machine.shapeOf(op.getVectorType()),
          &in = machine.at(op.getValueToStore()).cells]() mutable {
    storeVector(machine, machine.view(memref, type), indices(), shape, in);
  };
}

/// How a masked op finds the element of each lane.
enum class Lanes { InPlace, Compressed, Indexed };

/// Calls `visit(lane, offset)` for each lane that is on.
void forEachActiveLane(Machine &machine, const View &base, ValueRange indices, Value mask,
                       Lanes lanes, Value laneIndices, function_ref<void(size_t, int64_t)> visit) {
  View window = windowOf(base, machine.decisive(indices), machine.shapeOf(mask.getType()));
  int64_t innermost = base.strides.empty() ? 1 : base.strides.back(), taken = 0;
  const Cell *flags = machine.at(mask).cells.data();
  const Datum *outer = enclosingMask(machine, machine.current);
  machine.charge(15 * window.size());
  size_t lane = 0;
  forEachIndex(window.sizes, [&](ArrayRef<int64_t> index) {
    if (machine.decisive(flags[lane]) && (!outer || machine.decisive(outer->cells[lane]))) {
      int64_t distance = offsetOf(index, window.strides);
      if (lanes == Lanes::Compressed)
        distance = innermost * taken++;
      else if (lanes == Lanes::Indexed)
        distance = innermost * machine.decisive(machine.at(laneIndices).cells[lane]);
      visit(lane, window.offset + distance);
    }
    ++lane;
  });
}

template <class Op>
void readLanes(Machine &machine, Op op, ValueRange indices, Lanes lanes, Value laneIndices = {}) {
  View base = machine.view(op.getBase());
  // The offsets of a gather count the elements of a tensor in row-major order.
  Datum dense;
  if (isa<TensorType>(op.getBase().getType()) && !base.isDense())
    base = machine.view(dense = machine.tensorCopyOf(base), op.getBase().getType());
  Cells &out = machine.at(op).cells = machine.at(op.getPassThru()).cells;
  forEachActiveLane(
      machine, base, indices, op.getMask(), lanes, laneIndices,
      [&](size_t lane, int64_t offset) { out[lane] = machine.read(*base.buffer, offset); });
}

template <class Op>
void writeLanes(Machine &machine, Op op, ValueRange indices, Lanes lanes, Value laneIndices = {}) {
  View base = op->getNumResults()
                  ? machine.updatable(machine.operand(op->getOpOperand(0)), op.getBase().getType(),
                                      machine.at(op->getResult(0)))
                  : machine.view(op.getBase());
  const Cells &in = machine.at(op.getValueToStore()).cells;
  llvm::SmallDenseSet<int64_t> written;
  forEachActiveLane(machine, base, indices, op.getMask(), lanes, laneIndices,
                    [&](size_t lane, int64_t offset) {
                      if (lanes == Lanes::Indexed && !written.insert(offset).second)
                        undefined("writes one element twice");
                      machine.write(*base.buffer, offset, in[lane]);
                    });
}

void maskedLoad(Machine &machine, MaskedLoadOp op) {
  readLanes(machine, op, op.getIndices(), Lanes::InPlace);
}
void expandLoad(Machine &machine, ExpandLoadOp op) {
  readLanes(machine, op, op.getIndices(), Lanes::Compressed);
}
void gather(Machine &machine, GatherOp op) {
  readLanes(machine, op, op.getOffsets(), Lanes::Indexed, op.getIndices());
}
void maskedStore(Machine &machine, MaskedStoreOp op) {
  writeLanes(machine, op, op.getIndices(), Lanes::InPlace);
}
void compressStore(Machine &machine, CompressStoreOp op) {
  writeLanes(machine, op, op.getIndices(), Lanes::Compressed);
}
void scatter(Machine &machine, ScatterOp op) {
  writeLanes(machine, op, op.getOffsets(), Lanes::Indexed, op.getIndices());
}

/// What `transfer_read` and `transfer_write` share.
class Transfer {
public:
  Transfer(Machine &machine, VectorTransferOpInterface op)
      : machine(machine), indices(machine, op.getIndices()),
        shape(machine.shapeOf(op.getVectorType())), inBounds(op.getInBoundsValues()),
        mask(op.getMask() ? &machine.at(op.getMask()) : enclosingMask(machine, op)) {
    for (AffineExpr expression : op.getPermutationMap().getResults()) {
      auto dimension = dyn_cast<AffineDimExpr>(expression);
      axes.push_back(dimension ? static_cast<int64_t>(dimension.getPosition()) : -1);
    }
    // An element that is a vector gives the last dimensions of both the view and the vector.
    Extents element = machine.shapeOf(op.getShapedType().getElementType());
    if (ArrayRef(shape).drop_front(axes.size()) != ArrayRef(element) || (mask && !element.empty()))
      unsupported("splits, joins or masks the vectors of a memref");
    for (size_t axis = 0; axis < element.size(); ++axis)
      axes.push_back(op.getShapedType().getRank() + axis);
    if (shape.empty()) {
      shape = {1};
      axes = {-1};
    }
    inBounds.resize(shape.size(), true);
    laneStrides = denseStrides(shape);
    maskStrides = maskStridesOf(op, shape);
  }

  int64_t lanes() const { return laneStrides.front() * shape.front(); }

  /// Calls `visit(lane, offset, stride, count)` for each run of lanes that has elements.
  template <class Visitor>
  void forEachRun(const View &base, Visitor visit) {
    machine.charge(40 + (mask ? 2 * lanes() : lanes() / 2));
    ArrayRef<int64_t> given = indices();
    start.assign(given.begin(), given.end());
    start.resize(base.sizes.size());
    present = shape;
    for (size_t index = 0; index < axes.size(); ++index)
      if (int64_t axis = axes[index]; axis >= 0 && !inBounds[index])
        present[index] =
            std::clamp<__int128>(__int128(base.sizes[axis]) - start[axis], 0, shape[index]);

    forEachIndex(ArrayRef(present).drop_back(), [&](ArrayRef<int64_t> row) {
      machine.charge(20);
      at = start;
      for (size_t index = 0; index < row.size(); ++index)
        if (axes[index] >= 0)
          at[axes[index]] += row[index];
      const Cell *flags = mask ? &mask->cells[offsetOf(row, maskStrides)] : nullptr;
      for (int64_t first = 0, end = 0; first < present.back(); first = ++end) {
        end = flags ? endOfRun(flags, first) : present.back();
        if (end > first)
          visit(offsetOf(row, laneStrides) + first, checkedStart(base, first, end),
                axes.back() < 0 ? 0 : base.strides[axes.back()], end - first);
      }
    });
  }

private:
  /// The first lane of a row, from `lane` on, that is off or outside the source.
  int64_t endOfRun(const Cell *flags, int64_t lane) const {
    while (lane < present.back() && machine.decisive(flags[lane * maskStrides.back()]))
      ++lane;
    return lane;
  }

  /// Where some lanes of the present row start, once all of them are known to be in bounds.
  int64_t checkedStart(const View &base, int64_t first, int64_t end) {
    if (int64_t axis = axes.back(); axis >= 0) {
      at[axis] = start[axis] + end - 1;
      base.checkedOffset(at);
      at[axis] = start[axis] + first;
    }
    return base.checkedOffset(at);
  }

  Machine &machine;
  Indices indices;
  /// For each dimension of the vector. Its axis in the source is negative where it is broadcast.
  Extents shape, axes, laneStrides, maskStrides;
  SmallVector<bool> inBounds;
  const Datum *mask;
  /// For the present run: the indices of the first lane and of the present one, and how much of
  /// the vector is within the source.
  Extents start, at, present;
};

Action transferRead(Machine &machine, TransferReadOp op) {
  return [&machine, transfer = Transfer(machine, op), &base = machine.at(op.getBase()),
          type = op.getShapedType(), &padding = machine.at(op.getPadding()).cells,
          &out = machine.at(op).cells]() mutable {
    View view = machine.view(base, type);
    out.resize_for_overwrite(transfer.lanes());
    int64_t done = 0;
    auto padUntil = [&](int64_t end) {
      for (; done < end; ++done)
        out[done] = padding[padding.size() > 1 ? done % padding.size() : 0];
    };
    transfer.forEachRun(view, [&](int64_t lane, int64_t offset, int64_t stride, int64_t count) {
      padUntil(lane);
      machine.read(*view.buffer, offset, stride, count, &out[lane]);
      done += count;
    });
    padUntil(transfer.lanes());
  };
}

Action transferWrite(Machine &machine, TransferWriteOp op) {
  // Within a mask, the tensor is needed no longer than by the mask.
  Operand base = machine.operand(op.getBaseMutable());
  if (enclosingMask(machine, op) && op.getBase().getParentBlock() == op->getParentOp()->getBlock())
    base.last = op.getBase().hasOneUse();
  return [&machine, transfer = Transfer(machine, op), base, type = op.getShapedType(),
          result = op.getResult() ? &machine.at(op.getResult()) : nullptr,
          &in = machine.at(op.getVector()).cells]() mutable {
    View view = result ? machine.updatable(base, type, *result) : machine.view(*base.datum, type);
    transfer.forEachRun(view, [&](int64_t lane, int64_t offset, int64_t stride, int64_t count) {
      machine.write(*view.buffer, offset, stride, count, &in[lane]);
    });
  };
}

/// Moves dimensions between a memref and the vectors that it holds.
void typeCast(Machine &machine, TypeCastOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  Datum &out = machine.at(op);
  out = withView(machine.at(op.getMemref()), {nullptr, 0, Extents(shape), denseStrides(shape)});
}

} // namespace

void loadRow(Machine &machine, Buffer &buffer, int64_t offset, int64_t count, Cells &result) {
  // A load that starts within its buffer may run past the end, and those lanes hold anything.
  int64_t within = std::clamp<__int128>(__int128(buffer.cells.size()) - offset, 1, count);
  result.resize_for_overwrite(count);
  machine.read(buffer, offset, 1, within, result.data());
  machine.charge(5 * (count - within));
  for (Cell &cell : llvm::drop_begin(result, within))
    cell = machine.garbage(buffer.type);
}

void loadVector(Machine &machine, const View &memref, ArrayRef<int64_t> indices,
                ArrayRef<int64_t> shape, Cells &result) {
  machine.charge(25);
  if (shape.size() == 1 && !memref.strides.empty() && memref.strides.back() == 1)
    return loadRow(machine, *memref.buffer, memref.offset + offsetOf(indices, memref.strides),
                   shape.front(), result);
  View window = windowOf(memref, indices, shape);
  auto size = static_cast<int64_t>(memref.buffer->cells.size());
  machine.charge(10 * window.size());
  result.clear();
  forEachIndex(shape, [&](ArrayRef<int64_t> index) {
    int64_t offset = window.offset + offsetOf(index, window.strides);
    result.push_back(offset >= size && !result.empty() ? machine.garbage(window.buffer->type)
                                                       : machine.read(*window.buffer, offset));
  });
}

void storeVector(Machine &machine, const View &memref, ArrayRef<int64_t> indices,
                 ArrayRef<int64_t> shape, ArrayRef<Cell> value) {
  machine.charge(50);
  machine.write(windowOf(memref, indices, shape), value);
}

void addVectorMemory(Meanings &meanings) {
  meanings.addAll(load, store, maskedLoad, expandLoad, gather, maskedStore, compressStore, scatter,
                  transferRead, transferWrite, typeCast);
}

} // namespace tilescope::reference
