#include "passes/common/StockFaults.h"
#include "passes/common/TilePass.h"
#include "passes/common/VectorContraction.h"
#include "passes/version/Vector.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr int64_t longestFlatVector = 256;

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
  if (length > longestFlatVector)
    return decline(
        formatText("it has {0} elements; at most {1} move at once", length, longestFlatVector));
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

/// Only a 1-D load or store has a lowering to LLVM.
LogicalResult loadToTransfer(vector::LoadOp load, PatternRewriter &rewriter) {
  VectorType type = load.getVectorType();
  if (type.getRank() < 2 || isa<VectorType>(load.getMemRefType().getElementType()))
    return rewriter.notifyMatchFailure(load, "it loads one row");
  rewriter.replaceOpWithNewOp<vector::TransferReadOp>(
      load, type, load.getBase(), load.getIndices(), std::nullopt,
      ArrayRef<bool>(SmallVector<bool>(type.getRank(), true)));
  return success();
}

LogicalResult storeToTransfer(vector::StoreOp store, PatternRewriter &rewriter) {
  int64_t rank = store.getVectorType().getRank();
  if (rank < 2 || isa<VectorType>(store.getMemRefType().getElementType()))
    return rewriter.notifyMatchFailure(store, "it stores one row");
  rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
      store, store.getValueToStore(), store.getBase(), store.getIndices(),
      ArrayRef<bool>(SmallVector<bool>(rank, true)));
  return success();
}

/// MLIR lowers a masked contraction only in the shape of a plain matmul. This takes any shape: it
/// spreads both inputs over the whole iteration space, which is the shape of the mask.
struct MaskedContractionToReduction : OpRewritePattern<vector::MaskOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::MaskOp mask, PatternRewriter &rewriter) const override {
    auto op = dyn_cast_or_null<vector::ContractionOp>(mask.getMaskableOp());
    if (!op || op.getIteratorTypes().size() <= 3)
      return rewriter.notifyMatchFailure(mask, "it masks no contraction of more than three loops");
    Location loc = op.getLoc();
    VectorType space = mask.getMask().getType();
    Type element = getElementTypeOrSelf(op.getAccType());
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    // The loops that a map lacks, then those that it has.
    auto loopOrder = [&](AffineMap map) {
      SmallVector<int64_t> order;
      for (unsigned loop : llvm::seq(map.getNumDims()))
        if (!map.isFunctionOfDim(loop))
          order.push_back(loop);
      llvm::append_range(order, loopsIn(map));
      return order;
    };
    auto spread = [&](Value input, AffineMap map) -> Value {
      SmallVector<int64_t> order = loopOrder(map);
      auto type = VectorType::get(applyPermutation(space.getShape(), order), element,
                                  applyPermutation(space.getScalableDims(), order));
      Value wide = vector::BroadcastOp::create(rewriter, loc, type,
                                               extendTo(rewriter, loc, input, element, false));
      return vector::TransposeOp::create(rewriter, loc, wide, invertPermutationVector(order));
    };
    Value lhs = spread(op.getLhs(), maps[0]), rhs = spread(op.getRhs(), maps[1]);
    SmallVector<int64_t> order = loopOrder(maps[2]);
    Value products = isa<FloatType>(element) ? Value(arith::MulFOp::create(rewriter, loc, lhs, rhs))
                                             : arith::MulIOp::create(rewriter, loc, lhs, rhs);
    products = vector::TransposeOp::create(rewriter, loc, products, order);
    Value active = vector::TransposeOp::create(rewriter, loc, mask.getMask(), order);
    SmallVector<bool> reduced(order.size() - maps[2].getNumResults(), true);
    reduced.resize(order.size(), false);
    Operation *reduction = vector::MultiDimReductionOp::create(rewriter, loc, products, op.getAcc(),
                                                               reduced, op.getKind());
    rewriter.replaceOp(mask, vector::maskOperation(rewriter, reduction, active));
    return success();
  }
};

llvm::Error lowerVectors(Operation *root) {
  // Unrolling misreads the mask of a transposing transfer, so those are restated first.
  Rewrites masks(root);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(masks.setFor<vector::MaskOp>());
  if (llvm::Error error = masks.apply())
    return error;
  if (llvm::Error error = avoidStockFaults(root))
    return error;
  RewritePatternSet patterns(root->getContext());
  patterns.add<FlattenRead, FlattenWrite, MaskedContractionToReduction>(root->getContext(),
                                                                        /*benefit=*/2);
  patterns.add(loadToTransfer).add(storeToTransfer);
  version::addMultiReductionLowering(patterns);
  // A square of VNNI words is contiguous only a row at a time.
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll().setTargetRank(2));
  vector::populateVectorScanLoweringPatterns(patterns);
  if (failed(applyPatternsGreedily(root, std::move(patterns))))
    return makeError("the patterns did not converge");
  return llvm::Error::success();
}

PlainPass lowerVectorsPass(
    "tile-lower-vectors",
    "Turns each contiguous n-D transfer into one load or store, and lowers masks, scans and "
    "multi-reductions. Unflattened, a VNNI tile would be loaded a pair at a time.",
    lowerVectors);

bool isKernelLoop(scf::ForOp loop) {
  return !loop->hasAttr(loopAnnotationName) &&
         llvm::count_if(loop.getResultTypes(), llvm::IsaPred<VectorType>) >= 8;
}

bool holdsBf16(Value value) { return getElementTypeOrSelf(value).isBF16(); }

Value asIntegers(OpBuilder &builder, Location loc, Value value) {
  Type type = cast<VectorType>(value.getType()).clone(builder.getI16Type());
  return LLVM::BitcastOp::create(builder, loc, type, value);
}

void loadAsIntegers(LLVM::MaskedLoadOp op, PatternRewriter &rewriter) {
  VectorType type = op.getType();
  SmallVector<Value> operands = op.getOperands();
  if (op.getPassThru())
    operands.back() = asIntegers(rewriter, op.getLoc(), op.getPassThru());
  Operation *moved =
      mlir::clone(rewriter, op.getOperation(), Type(type.clone(rewriter.getI16Type())), operands);
  rewriter.replaceOpWithNewOp<LLVM::BitcastOp>(op, type, moved->getResult(0));
}

void storeAsIntegers(LLVM::MaskedStoreOp op, PatternRewriter &rewriter) {
  SmallVector<Value> operands = op.getOperands();
  operands.front() = asIntegers(rewriter, op.getLoc(), op.getValue());
  rewriter.replaceOp(op, mlir::clone(rewriter, op.getOperation(), {}, operands));
}

PlainPass<LLVM::LLVMDialect> guideLlvmPass(
    "tile-guide-llvm",
    "Tells LLVM not to unroll a loop that fills the registers, and moves masked bf16 as i16. LLVM "
    "would otherwise spill in the first case, and can fail to compile the second.",
    [](Rewrites &rewrites) {
      rewrites.add<scf::ForOp>("KeepKernelLoopRolled", keepRolled, isKernelLoop)
          .add<LLVM::MaskedLoadOp>("LoadBf16AsIntegers", loadAsIntegers,
                                   [](LLVM::MaskedLoadOp op) { return holdsBf16(op); })
          .add<LLVM::MaskedStoreOp>(
              "StoreBf16AsIntegers", storeAsIntegers,
              [](LLVM::MaskedStoreOp op) { return holdsBf16(op.getValue()); });
    });

} // namespace
} // namespace tilescope
