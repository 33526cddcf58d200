#include "passes/common/StockFaults.h"
#include "passes/common/TilePass.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The uses that make `empty` a destination in its own block. One in a loop keeps its buffer
/// outside that loop.
SmallVector<OpOperand *> writesTo(tensor::EmptyOp empty) {
  return llvm::filter_to_vector(llvm::make_pointer_range(empty->getUses()), [&](OpOperand *use) {
    auto user = dyn_cast<DestinationStyleOpInterface>(use->getOwner());
    return user && user.isDpsInit(use) && user->getBlock() == empty->getBlock();
  });
}

void unshare(tensor::EmptyOp empty, PatternRewriter &rewriter) {
  for (OpOperand *use : writesTo(empty)) {
    rewriter.setInsertionPoint(use->getOwner());
    Value own = rewriter.clone(*empty)->getResult(0);
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(own); });
  }
  eraseIfDead(rewriter, empty);
}

llvm::Error prepareBufferization(Operation *root) {
  if (llvm::Error error = avoidSliceFaults(root))
    return error;
  return Rewrites(root)
      .add<tensor::EmptyOp>("UnshareEmpty", unshare,
                            [](tensor::EmptyOp empty) { return writesTo(empty).size() > 1; })
      .apply();
}

PlainPass unshareEmptiesPass(
    "tile-unshare-empties",
    "Gives each op that writes to a shared tensor.empty one of its own. Bufferization would "
    "otherwise compare all its writers with each other, which takes cubic time. It also restates "
    "the slices that bufferization would misread.",
    prepareBufferization);

} // namespace
} // namespace tilescope
