#include "passes/common/DynamicSplits.h"

#include "passes/common/StridedView.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;

namespace tilescope {

bool splitsIntoSeveralDynamic(memref::ExpandShapeOp op) {
  auto isDynamic = [&](int64_t dim) { return op.getType().isDynamicDim(dim); };
  return llvm::any_of(op.getReassociationIndices(), [&](const ReassociationIndices &group) {
    return llvm::count_if(group, isDynamic) > 1;
  });
}

void splitByStrides(memref::ExpandShapeOp op, RewriterBase &rewriter) {
  Location loc = op.getLoc();
  rewriter.setInsertionPoint(op);
  auto source = memref::ExtractStridedMetadataOp::create(rewriter, loc, op.getSrc());
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape(), strides(sizes.size());
  for (auto [group, sourceStride] : llvm::zip(op.getReassociationIndices(), source.getStrides())) {
    Value stride = sourceStride;
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = stride;
      if (dim != group.front())
        stride = arith::MulIOp::create(rewriter, loc, stride,
                                       getValueOrCreateConstantIndexOp(rewriter, loc, sizes[dim]));
    }
  }
  rewriter.replaceOp(op, stridedView(rewriter, loc, op.getType(), source.getBaseBuffer(),
                                     source.getOffset(), sizes, strides));
}

} // namespace tilescope
