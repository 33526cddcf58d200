// The bufferization dialect.
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace tilescope::reference {
namespace {

void allocTensor(Machine &machine, AllocTensorOp op) {
  RankedTensorType type = op.getType();
  machine.at(op) = op.getCopy()
                       ? machine.at(op.getCopy())
                       : machine.tensorOf(NumberType::of(type),
                                          machine.mixed(type.getShape(), op.getDynamicSizes()));
}

/// `bufferization.clone` and `bufferization.to_buffer`.
void copyToBuffer(Machine &machine, Operation *op, Buffer::Kind kind) {
  Type type = op->getResult(0).getType();
  View source = machine.view(op->getOperand(0));
  auto ranked = dyn_cast<MemRefType>(type);
  if (!ranked)
    ranked = MemRefType::get(source.sizes, getElementTypeOrSelf(type));
  Datum result = allocateMemRef(machine, ranked, source.sizes, kind);
  machine.copy(source, machine.view(result, ranked));
  machine.at(op->getResult(0)).cells =
      ranked == type ? result.cells : machine.unrankedOf(result.cells);
}

void clone(Machine &machine, CloneOp op) { copyToBuffer(machine, op, Buffer::Heap); }

void toBuffer(Machine &machine, ToBufferOp op) {
  copyToBuffer(machine, op, Buffer::Heap);
  machine.view(op.getBuffer()).buffer->readOnly = op.getReadOnly();
}

void toTensor(Machine &machine, ToTensorOp op) {
  View source = machine.view(op.getBuffer());
  if (op.getRestrict() && source.buffer->shared)
    undefined("is given a buffer that was passed twice");
  machine.at(op.getResult()) = machine.tensorCopyOf(source);
  // From here on, an op that updates the tensor may do so in this buffer.
  if (op.getWritable() && machine.options.margins)
    forEachIndex(source.sizes, [&](ArrayRef<int64_t> index) {
      Cell &cell = source.buffer->cells[source.offset + offsetOf(index, source.strides)];
      cell = cell.doubted(State::Unstable);
    });
}

void materialize(Machine &machine, MaterializeInDestinationOp op) {
  View source = machine.view(op.getSource()), destination = machine.view(op.getDest());
  if (!op.getResult())
    return machine.copy(source, destination);
  if (source.sizes != destination.sizes)
    undefined("has operands of different shapes");
  machine.at(op.getResult()) = machine.at(op.getSource());
}

void deallocate(Machine &machine, DeallocOp op) {
  auto allocationOf = [&](Value memref) {
    bool unranked = isa<UnrankedMemRefType>(memref.getType());
    return machine.descriptorOf(machine.at(memref), unranked).front().bits;
  };
  llvm::SmallSetVector<uint64_t, 4> owned;
  for (auto [memref, condition] : llvm::zip(op.getMemrefs(), op.getConditions()))
    if (machine.decisive(condition))
      owned.insert(allocationOf(memref));
  for (auto [memref, result] : llvm::zip(op.getRetained(), op.getUpdatedConditions()))
    machine.at(result).cells = {Cell::ofTruth(owned.contains(allocationOf(memref)))};
  for (Value memref : op.getRetained())
    owned.remove(allocationOf(memref));
  for (uint64_t address : owned)
    machine.free(address);
}

} // namespace

void addBufferization(Meanings &meanings) {
  meanings.addAll(allocTensor, clone, toBuffer, toTensor, materialize, deallocate);
  meanings.add("bufferization.dealloc_tensor", doNothing);
}

} // namespace tilescope::reference
