#include "passes/common/DynamicSplits.h"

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
  auto [typeStrides, typeOffset] = op.getType().getStridesAndOffset();
  // The cast must state as a constant whatever its type does, and nothing else.
  auto asInType = [&](int64_t stated, OpFoldResult computed) -> OpFoldResult {
    if (ShapedType::isDynamic(stated))
      return getValueOrCreateConstantIndexOp(rewriter, loc, computed);
    return rewriter.getIndexAttr(stated);
  };

  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape(), strides(sizes.size());
  for (auto [group, sourceStride] : llvm::zip(op.getReassociationIndices(), source.getStrides())) {
    Value stride = sourceStride;
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = asInType(typeStrides[dim], stride);
      sizes[dim] = asInType(op.getType().getDimSize(dim), sizes[dim]);
      if (dim != group.front())
        stride = arith::MulIOp::create(rewriter, loc, stride,
                                       getValueOrCreateConstantIndexOp(rewriter, loc, sizes[dim]));
    }
  }
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(op, op.getType(), source.getBaseBuffer(),
                                                         asInType(typeOffset, source.getOffset()),
                                                         sizes, strides);
}

} // namespace tilescope
