#include "passes/common/StockFaults.h"

#include "passes/common/faults/Parts.h"

namespace tilescope {

llvm::Error avoidStockFaults(mlir::Operation *root) {
  Rewrites rewrites(root);
  addArithmeticRewrites(rewrites);
  addMaskRewrites(rewrites);
  addBooleanRewrites(rewrites);
  addSliceRewrites(rewrites);
  addEmptyPartRewrites(rewrites);
  addTypeCastRewrites(rewrites);
  addStrideRewrites(rewrites, root);
  return rewrites.apply();
}

llvm::Error avoidSliceFaults(mlir::Operation *root) {
  Rewrites rewrites(root);
  addSliceRewrites(rewrites);
  addEmptyPartRewrites(rewrites);
  return rewrites.apply();
}

} // namespace tilescope
