#include "core/engine/inside/Deferred.h"

namespace tilescope {

static void redirect(mlir::OpResult result, mlir::Value value) {
  if (!value || result.use_empty())
    return;
  if (value.getType() != result.getType()) {
    mlir::OpBuilder builder(result.getOwner());
    value =
        mlir::UnrealizedConversionCastOp::create(builder, result.getLoc(), result.getType(), value)
            .getResult(0);
  }
  result.replaceAllUsesWith(value);
}

/// Ops that are yet to be converted still use the arguments of blocks that have been replaced.
static void standInForDetachedValues(mlir::ModuleOp module) {
  llvm::DenseSet<mlir::Block *> attached;
  module->walk([&](mlir::Block *block) { attached.insert(block); });
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    for (mlir::Value operand : op->getOperands()) {
      if (!operand || attached.contains(operand.getParentBlock()))
        continue;
      mlir::Region *top = op->getParentRegion();
      while (!top->getParentOp()->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
        top = top->getParentRegion();
      auto builder = mlir::OpBuilder::atBlockBegin(&top->front());
      operand.replaceAllUsesWith(mlir::UnrealizedConversionCastOp::create(
                                     builder, op->getLoc(), operand.getType(), mlir::ValueRange())
                                     .getResult(0));
    }
  });
}

mlir::Value DeferredReplacements::finalValue(mlir::Value value) const {
  for (size_t hops = 0; value && hops <= order.size(); ++hops) {
    auto result = mlir::dyn_cast<mlir::OpResult>(value);
    auto next = result ? pending.find(result.getOwner()) : pending.end();
    if (next == pending.end())
      return value;
    value = next->second.empty() ? nullptr : next->second[result.getResultNumber()];
  }
  return nullptr;
}

void DeferredReplacements::carryOut(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation *> replaced;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (!pending.contains(op))
      return mlir::WalkResult::advance();
    replaced.push_back(op);
    return mlir::WalkResult::skip();
  });
  for (mlir::Operation *op : replaced)
    for (auto [result, value] : llvm::zip(op->getResults(), pending[op]))
      redirect(result, finalValue(value));
  // The ops stay allocated, since conversion's own records point at them.
  for (mlir::Operation *op : replaced) {
    op->dropAllReferences();
    op->remove();
  }
  standInForDetachedValues(module);
}

} // namespace tilescope
