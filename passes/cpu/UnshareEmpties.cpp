#include "passes/common/TilePass.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Pass/PassRegistry.h"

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

llvm::Error unshare(tensor::EmptyOp empty, PatternRewriter &rewriter) {
  for (OpOperand *use : writesTo(empty)) {
    rewriter.setInsertionPoint(use->getOwner());
    Value own = rewriter.clone(*empty)->getResult(0);
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(own); });
  }
  eraseIfDead(rewriter, empty);
  return llvm::Error::success();
}

struct UnshareEmpties : TilePass<UnshareEmpties> {
  static constexpr llvm::StringLiteral argument = "tile-unshare-empties";
  static constexpr llvm::StringLiteral description =
      "Gives each op that writes to a shared tensor.empty one of its own. Bufferization would "
      "otherwise compare all its writers with each other, which takes cubic time.";

  llvm::Error apply() {
    return Rewrites(getOperation())
        .add<tensor::EmptyOp>("UnshareEmpty", unshare,
                              [](tensor::EmptyOp empty) { return writesTo(empty).size() > 1; })
        .apply();
  }
};

PassRegistration<UnshareEmpties> registration;

} // namespace
} // namespace tilescope
