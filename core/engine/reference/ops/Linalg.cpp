// The ops of linalg that have no body: packs, unpacks and softmax.
#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include "core/engine/reference/Meanings.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

/// The two sides of a pack or an unpack.
struct Packing {
  View plain, packed;
  /// For each dimension of the plain side: its tile, and where its tiles and its elements go.
  Extents tiles, tileStrides, elementStrides;
  bool padded = false;

  template <class Op>
  Packing(Machine &machine, Op op, View plainSide, View packedSide)
      : plain(std::move(plainSide)), packed(std::move(packedSide)), tiles(plain.sizes.size(), 1),
        tileStrides(tiles.size()), elementStrides(tiles.size()) {
    size_t rank = tiles.size();
    Extents given = machine.mixed(op.getStaticInnerTiles(), op.getInnerTiles());
    for (auto [index, axis, tile] : llvm::enumerate(op.getInnerDimsPos(), given)) {
      if (tile <= 0 || packed.sizes[rank + index] != tile)
        undefined("has a tile of {0} where the packed size is {1}", tile,
                  packed.sizes[rank + index]);
      tiles[axis] = tile;
      elementStrides[axis] = packed.strides[rank + index];
    }
    for (size_t outer = 0; outer < rank; ++outer) {
      size_t axis = op.getOuterDimsPerm().empty() ? outer : op.getOuterDimsPerm()[outer];
      if (packed.sizes[outer] != llvm::divideCeilSigned(plain.sizes[axis], tiles[axis]))
        undefined("has {0} tiles of {1} for {2} elements", packed.sizes[outer], tiles[axis],
                  plain.sizes[axis]);
      tileStrides[axis] = packed.strides[outer];
      padded |= plain.sizes[axis] % tiles[axis] != 0;
    }
  }

  /// Calls `visit(plain, packed)` with the two sides of each row of a tile.
  void forEachRow(Machine &machine, function_ref<void(const View &, const View &)> visit) const {
    if (tiles.empty())
      return visit(plain, packed);
    int64_t length = plain.sizes.back(), tile = tiles.back();
    // Where the last dimension has no tiles, all of it is one row.
    int64_t most = tile > 1 ? tile : std::max<int64_t>(length, 1);
    View plainRow{plain.buffer, 0, {0}, {plain.strides.back()}};
    View packedRow{packed.buffer, 0, {0}, {tile > 1 ? elementStrides.back() : tileStrides.back()}};
    Extents rows = plain.sizes;
    rows.back() = llvm::divideCeilSigned(length, most);
    forEachIndex(rows, [&](ArrayRef<int64_t> row) {
      machine.charge(100);
      plainRow.offset = plain.offset;
      packedRow.offset = packed.offset;
      for (size_t axis = 0; axis < row.size(); ++axis) {
        int64_t index = axis + 1 < row.size() ? row[axis] : row[axis] * most;
        plainRow.offset += index * plain.strides[axis];
        packedRow.offset +=
            index / tiles[axis] * tileStrides[axis] + index % tiles[axis] * elementStrides[axis];
      }
      plainRow.sizes[0] = packedRow.sizes[0] = std::min(most, length - row.back() * most);
      visit(plainRow, packedRow);
    });
  }
};

View outputOf(Machine &machine, Operation *op) {
  OpOperand &destination = op->getOpOperand(1);
  if (op->getNumResults() == 0)
    return machine.view(destination.get());
  return machine.updatable(machine.operand(destination), destination.get().getType(),
                           machine.at(op->getResult(0)));
}

void pack(Machine &machine, linalg::PackOp op) {
  Packing packing(machine, op, machine.view(op.getSource()), outputOf(machine, op));
  if (packing.padded && !op.getPaddingValue())
    undefined("has tiles that do not divide its source, and no padding value");
  if (packing.padded) {
    machine.chargeForCells(packing.packed.size());
    machine.write(packing.packed,
                  Cells(packing.packed.size(), machine.at(op.getPaddingValue()).cells.front()));
  }
  packing.forEachRow(machine, [&](const View &plain, const View &packed) {
    machine.write(packed, machine.read(plain));
  });
}

void unpack(Machine &machine, linalg::UnPackOp op) {
  Packing packing(machine, op, outputOf(machine, op), machine.view(op.getSource()));
  packing.forEachRow(machine, [&](const View &plain, const View &packed) {
    machine.write(plain, machine.read(packed));
  });
}

void softmax(Machine &machine, linalg::SoftmaxOp op) {
  View input = machine.view(op.getInput()), output = outputOf(machine, op);
  if (input.sizes != output.sizes)
    undefined("has operands of different shapes");
  if (output.buffer->shared && input.buffer == output.buffer && op.getInput() != op.getOutput())
    undefined("has one buffer as its output and as another operand");
  if (input.size() == 0)
    return;
  machine.charge((machine.options.margins ? 120 : 50) * input.size());
  Type type = op.getInput().getType();
  Floats rules = machine.floats(op, type);
  Combiner largest(machine, op, "maxnumf", type), sum(machine, op, "add", type);
  FloatFunction exponential = *floatFunctionNamed("exp");
  size_t axis = op.getDimension();
  Extents rows = input.sizes;
  Cells row(std::exchange(rows[axis], 1));
  forEachIndex(rows, [&](ArrayRef<int64_t> start) {
    machine.read(*input.buffer, input.checkedOffset(start), input.strides[axis], row.size(),
                 row.data());
    Cell peak = std::accumulate(row.begin() + 1, row.end(), row.front(), std::cref(largest));
    for (Cell &cell : row)
      cell = rules.apply(exponential, rules.add(cell, negated(peak)));
    Cell total = std::accumulate(row.begin() + 1, row.end(), row.front(), std::cref(sum));
    for (Cell &cell : row)
      cell = rules.divide(cell, total);
    machine.write(*output.buffer, output.checkedOffset(start), output.strides[axis], row.size(),
                  row.data());
  });
}

} // namespace

void addLinalg(Meanings &meanings) {
  meanings.addAll(pack, unpack, softmax);
  // The structured op around it sets its value.
  meanings.add("linalg.index", doNothing);
}

} // namespace tilescope::reference
