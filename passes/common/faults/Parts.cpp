#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope {

Value memoryOf(Operation *op) {
  if (isa<memref::LoadOp, affine::AffineLoadOp>(op))
    return op->getOperand(0);
  return isa<memref::StoreOp, affine::AffineStoreOp>(op) ? op->getOperand(1) : nullptr;
}

SmallVector<Value> indicesOf(Operation *op, Formula &f) {
  ValueRange operands = op->getOperands().drop_front(op->getNumResults() ? 1 : 2);
  if (auto load = dyn_cast<affine::AffineLoadOp>(op))
    return {*affine::expandAffineMap(f, f.getLoc(), load.getAffineMap(), operands)};
  if (auto store = dyn_cast<affine::AffineStoreOp>(op))
    return {*affine::expandAffineMap(f, f.getLoc(), store.getAffineMap(), operands)};
  return operands;
}

} // namespace tilescope
