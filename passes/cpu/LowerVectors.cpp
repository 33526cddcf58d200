#include "passes/cpu/TilePass.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The 1-D type that moves the same memory as `transfer`, where that memory is in one piece.
FailureOr<VectorType> flatTypeOf(VectorTransferOpInterface transfer, PatternRewriter &rewriter) {
  auto decline = [&](const Twine &reason) { return rewriter.notifyMatchFailure(transfer, reason); };
  VectorType vector = transfer.getVectorType();
  auto buffer = dyn_cast<MemRefType>(transfer.getShapedType());
  if (!buffer || !buffer.getElementType().isIntOrFloat() || buffer.getElementTypeBitWidth() % 8)
    return decline("it does not move whole bytes of a memref of scalars");
  if (vector.getRank() == 0 || vector.isScalable())
    return decline("its vector has no fixed length");
  if (transfer.hasOutOfBoundsDim() || transfer.getMask() ||
      isa<vector::MaskOp>(transfer->getParentOp()))
    return decline("it is masked or may go out of bounds");
  SmallVector<int64_t> strides;
  int64_t offset = 0, length = 1;
  if (failed(buffer.getStridesAndOffset(strides, offset)) || strides.empty() || strides.back() != 1)
    return decline("the memref's last stride is not 1");
  for (int64_t dim = vector.getRank() - 1; dim >= 0; --dim) {
    if (vector.getDimSize(dim) == 1)
      continue;
    auto source = dyn_cast<AffineDimExpr>(transfer.getPermutationMap().getResult(dim));
    if (!source || strides[source.getPosition()] != length)
      return decline(
          formatText("dimension {0} of the vector does not have stride {1}", dim, length));
    length *= vector.getDimSize(dim);
  }
  return VectorType::get({length}, vector.getElementType());
}

struct FlattenRead : OpRewritePattern<vector::TransferReadOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::TransferReadOp read,
                                PatternRewriter &rewriter) const override {
    FailureOr<VectorType> flat = flatTypeOf(read, rewriter);
    if (failed(flat))
      return failure();
    Value loaded =
        vector::LoadOp::create(rewriter, read.getLoc(), *flat, read.getBase(), read.getIndices());
    rewriter.replaceOpWithNewOp<vector::ShapeCastOp>(read, read.getVectorType(), loaded);
    return success();
  }
};

struct FlattenWrite : OpRewritePattern<vector::TransferWriteOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::TransferWriteOp write,
                                PatternRewriter &rewriter) const override {
    FailureOr<VectorType> flat = flatTypeOf(write, rewriter);
    if (failed(flat))
      return failure();
    Value value = vector::ShapeCastOp::create(rewriter, write.getLoc(), *flat, write.getVector());
    rewriter.replaceOpWithNewOp<vector::StoreOp>(write, value, write.getBase(), write.getIndices());
    return success();
  }
};

struct LowerVectors : TilePass<LowerVectors> {
  static constexpr llvm::StringLiteral argument = "tile-lower-vectors";
  static constexpr llvm::StringLiteral description =
      "Turns each contiguous n-D transfer into one load or store, and lowers masks, scans and "
      "multi-reductions. Unflattened, a VNNI tile would be loaded a pair at a time.";

  llvm::Error apply() {
    RewritePatternSet patterns(&getContext());
    patterns.add<FlattenRead, FlattenWrite>(&getContext());
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
    vector::populateVectorMultiReductionLoweringPatterns(
        patterns, vector::VectorMultiReductionLowering::InnerReduction);
    vector::populateVectorScanLoweringPatterns(patterns);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      return makeError("the patterns did not converge");
    return llvm::Error::success();
  }
};

PassRegistration<LowerVectors> registration;

} // namespace
} // namespace tilescope
