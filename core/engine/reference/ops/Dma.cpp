// The DMA ops of memref and affine. From its start until something waits for its tag, a transfer's
// destination is undefined.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

std::pair<Buffer *, int64_t> elementOf(Machine &machine, Value memref, ValueRange operands,
                                       AffineMap map) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isStrided() || isa<VectorType>(type.getElementType()))
    unsupported("moves vectors, or elements of a layout that has no strides");
  View view = machine.view(memref);
  machine.charge(200);
  return {view.buffer, view.checkedOffset(Indices(machine, operands, map)())};
}

/// The memory with the lower number is the slower one.
int64_t speedOf(Value memref) {
  auto space = dyn_cast_or_null<IntegerAttr>(cast<MemRefType>(memref.getType()).getMemorySpace());
  return space ? space.getValue().getSExtValue() : 0;
}

template <class Op>
void start(Machine &machine, Op op, AffineMap sourceMap, AffineMap targetMap, AffineMap tagMap) {
  int64_t count = machine.decisive(op.getNumElements());
  int64_t chunk = op.isStrided() ? machine.decisive(op.getNumElementsPerStride()) : 1;
  if (count < 0 || chunk <= 0)
    undefined("moves {0} elements in chunks of {1}", count, chunk);
  if (count % chunk)
    unsupported("ends within a chunk");
  machine.chargeForCells(count);
  auto side = [&](Value memref, ValueRange operands, AffineMap map, bool slower) {
    View view{nullptr, 0, {count / chunk, chunk}, {chunk, 1}};
    if (count > 0)
      std::tie(view.buffer, view.offset) = elementOf(machine, memref, operands, map);
    else
      view.buffer = machine.view(memref).buffer;
    if (slower && op.isStrided())
      view.strides[0] = machine.decisive(op.getStride());
    return view;
  };
  bool toSlower = speedOf(op.getDstMemRef()) < speedOf(op.getSrcMemRef());
  View target = side(op.getDstMemRef(), op.getDstIndices(), targetMap, toSlower);
  Cells cells = machine.read(side(op.getSrcMemRef(), op.getSrcIndices(), sourceMap, !toSlower));
  machine.charge(8 * count);
  machine.write(target, Cells(count, machine.garbage(target.buffer->type)));
  machine.shipments.push_back({elementOf(machine, op.getTagMemRef(), op.getTagIndices(), tagMap),
                               target, std::move(cells)});
}

template <class Op>
void wait(Machine &machine, Op op, AffineMap tagMap) {
  auto tag = elementOf(machine, op.getTagMemRef(), op.getTagIndices(), tagMap);
  auto hasTag = [&](const Machine::Shipment &each) { return each.tag == tag; };
  machine.charge(20 * machine.shipments.size());
  for (const Machine::Shipment &each : llvm::make_filter_range(machine.shipments, hasTag))
    machine.write(each.destination, each.cells);
  llvm::erase_if(machine.shipments, hasTag);
}

} // namespace

void addDma(Meanings &meanings) {
  meanings.addAll(
      +[](Machine &machine, memref::DmaStartOp op) { start(machine, op, {}, {}, {}); },
      +[](Machine &machine, memref::DmaWaitOp op) { wait(machine, op, {}); },
      +[](Machine &machine, affine::AffineDmaStartOp op) {
        start(machine, op, op.getSrcMap(), op.getDstMap(), op.getTagMap());
      },
      +[](Machine &machine, affine::AffineDmaWaitOp op) { wait(machine, op, op.getTagMap()); });
}

} // namespace tilescope::reference
