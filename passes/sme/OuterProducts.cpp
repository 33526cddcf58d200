// Brings scalable vector code, whoever wrote it, into the one form that the stock SME passes take:
// outer products of 1-D vectors under box masks.
#include "passes/common/Elements.h"
#include "passes/common/TilePass.h"
#include "passes/sme/Masks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilescope::sme {
namespace {

bool isScalableMask(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.isScalable() && vector.getElementType().isInteger(1);
}

/// A slice of a box is a box, which is empty where the slice lies outside. This is what a k that
/// the ways do not divide leaves behind.
struct SliceOfBoxMask : OpRewritePattern<vector::ExtractOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::ExtractOp op, PatternRewriter &rewriter) const override {
    auto box = op.getSource().getDefiningOp<vector::CreateMaskOp>();
    if (!box || !isScalableMask(op.getType()) || op.getNumIndices() == 0)
      return failure();
    Location loc = op.getLoc();
    Value inside;
    for (auto [index, bound] :
         llvm::zip(vector::getAsValues(rewriter, loc, op.getMixedPosition()), box.getOperands())) {
      Value below = isBelow(rewriter, loc, index, bound);
      inside = inside ? arith::AndIOp::create(rewriter, loc, inside, below) : below;
    }
    rewriter.replaceOp(op, createBox(rewriter, loc, cast<VectorType>(op.getType()),
                                     box.getOperands().drop_front(op.getNumIndices()), inside));
    return success();
  }
};

/// The same, once the `lower_masks` patterns have made a choice between a box and nothing of it.
struct ChoiceOfBoxMask : OpRewritePattern<arith::SelectOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::SelectOp op, PatternRewriter &rewriter) const override {
    auto box = op.getTrueValue().getDefiningOp<vector::CreateMaskOp>();
    if (!box || !isScalableMask(op.getType()) || isa<VectorType>(op.getCondition().getType()) ||
        !matchPattern(op.getFalseValue(), m_Zero()))
      return failure();
    rewriter.replaceOp(
        op, createBox(rewriter, op.getLoc(), box.getType(), box.getOperands(), op.getCondition()));
    return success();
  }
};

/// The dimension of a 2-D type that is fixed while the other is scalable.
std::optional<unsigned> fixedAxisOf(VectorType type) {
  if (type.getRank() != 2 || type.getNumScalableDims() != 1)
    return std::nullopt;
  return type.getScalableDims()[0] ? 1 : 0;
}

/// Reads, where `read` stands, only its vector at `index` of the fixed dimension.
FailureOr<Value> readOneVector(vector::TransferReadOp read, int64_t index,
                               PatternRewriter &rewriter) {
  AffineMap map = read.getPermutationMap();
  if (!map.isProjectedPermutation() || read.isMasked())
    return rewriter.notifyMatchFailure(read, "the read broadcasts or lies within a vector.mask");
  unsigned fixedAxis = *fixedAxisOf(read.getVectorType());
  unsigned fixed = map.getDimPosition(fixedAxis), along = map.getDimPosition(1 - fixedAxis);
  auto type = VectorType::get(read.getVectorType().getDimSize(1 - fixedAxis),
                              read.getVectorType().getElementType(), true);
  bool box = isBoxMask(read.getMask()), single = read.getVectorType().getDimSize(fixedAxis) == 1;
  if (!box && (!read.isDimInBounds(fixedAxis) || (fixed > along && !single)))
    return rewriter.notifyMatchFailure(read, "the read's mask is not a box, and has no such slice");

  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(read);
  Location loc = read.getLoc();
  Value offset = arith::ConstantIndexOp::create(rewriter, loc, index), mask;
  if (!box && fixed < along) {
    mask = vector::ExtractOp::create(rewriter, loc, read.getMask(), index);
  } else if (!box) {
    mask = vector::ShapeCastOp::create(rewriter, loc, type.clone(rewriter.getI1Type()),
                                       read.getMask());
  } else if (read.getMask() || read.hasOutOfBoundsDim()) {
    SmallVector<Value> bounds = accessedBounds(rewriter, read, read.getMask());
    mask = createBox(rewriter, loc, type, bounds[along > fixed],
                     isBelow(rewriter, loc, offset, bounds[fixed > along]));
  }
  SmallVector<Value> indices = read.getIndices();
  indices[fixed] = rewriter.createOrFold<arith::AddIOp>(loc, indices[fixed], offset);
  return vector::TransferReadOp::create(
             rewriter, loc, type, read.getBase(), indices, map.dropResult(fixedAxis),
             read.getPadding(), mask,
             rewriter.getBoolArrayAttr(box || read.isDimInBounds(1 - fixedAxis)))
      .getResult();
}

/// Replaces `user`, which takes one scalable vector out of a 2-D one, by a read of that vector
/// alone. Fusion needs the extensions on the way, so they are redone on it.
LogicalResult readVectorAlone(Operation *user, int64_t index, PatternRewriter &rewriter) {
  SmallVector<Operation *> extensions;
  Operation *source = user;
  do {
    auto type = dyn_cast<VectorType>(source->getOperand(0).getType());
    source = source->getOperand(0).getDefiningOp();
    if (!source || !type || !fixedAxisOf(type))
      return failure();
    if (isExtension(source))
      extensions.push_back(source);
    else if (!isa<vector::TransposeOp, vector::TransferReadOp>(source) &&
             !(isa<vector::ShapeCastOp>(source) && type.getDimSize(*fixedAxisOf(type)) == 1))
      return failure();
  } while (!isa<vector::TransferReadOp>(source));
  auto read = cast<vector::TransferReadOp>(source);
  auto wanted = cast<VectorType>(user->getResult(0).getType());
  if (read.getVectorType().getDimSize(1 - *fixedAxisOf(read.getVectorType())) !=
      wanted.getDimSize(0))
    return failure();
  FailureOr<Value> value = readOneVector(read, index, rewriter);
  if (failed(value))
    return failure();
  for (Operation *extension : llvm::reverse(extensions))
    value = extendLike(rewriter, extension, *value);
  rewriter.replaceOp(user, *value);
  return success();
}

bool isOneScalableVector(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getRank() == 1 && vector.isScalable();
}

struct ReadExtractedVector : OpRewritePattern<vector::ExtractOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::ExtractOp op, PatternRewriter &rewriter) const override {
    if (!isOneScalableVector(op.getType()) || op.getNumIndices() != 1 || op.hasDynamicPosition() ||
        op.getStaticPosition()[0] < 0)
      return failure();
    return readVectorAlone(op, op.getStaticPosition()[0], rewriter);
  }
};

struct ReadFlattenedVector : OpRewritePattern<vector::ShapeCastOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::ShapeCastOp op, PatternRewriter &rewriter) const override {
    return isOneScalableVector(op.getType()) ? readVectorAlone(op, 0, rewriter) : failure();
  }
};

/// `arm-sme-vector-legalization` drops the mask and the bounds of such a read, so it gets none.
struct ReadColumnAsVector : OpRewritePattern<vector::TransferReadOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::TransferReadOp read,
                                PatternRewriter &rewriter) const override {
    VectorType type = read.getVectorType();
    if (fixedAxisOf(type) != 1U || type.getDimSize(1) != 1)
      return failure();
    FailureOr<Value> column = readOneVector(read, 0, rewriter);
    if (failed(column))
      return failure();
    rewriter.replaceOpWithNewOp<vector::ShapeCastOp>(read, type, *column);
    return success();
  }
};

bool hasScalableResult(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<ScalableVectorType>);
}

/// Leaves functions without scalable vectors as they are.
llvm::Error applyToScalableCode(Operation *root, RewritePatternSet patterns) {
  llvm::SetVector<Operation *> functions;
  root->walk([&](Operation *op) {
    if (auto function = op->getParentOfType<FunctionOpInterface>();
        function && hasScalableResult(op))
      functions.insert(function);
  });
  FrozenRewritePatternSet frozen(std::move(patterns));
  for (Operation *function : functions)
    if (failed(applyPatternsGreedily(function, frozen)))
      return makeError("the patterns did not converge");
  return llvm::Error::success();
}

/// The vectorizer reads a matmul's inputs with maps that broadcast to three dimensions. The stock
/// patterns that undo this would also take the transposition out of a tile's read.
struct SplitOffBroadcast : OpRewritePattern<vector::TransferReadOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(vector::TransferReadOp read,
                                PatternRewriter &rewriter) const override {
    VectorType type = read.getVectorType();
    if (!type.isScalable() || !read.hasBroadcastDim() || read.isMasked())
      return failure();
    // The axes of the result: first those that are broadcast, then those that are read.
    auto axes = llvm::to_vector(llvm::seq<int64_t>(type.getRank()));
    auto *firstRead = std::stable_partition(
        axes.begin(), axes.end(), [&](int64_t axis) { return read.isBroadcastDim(axis); });
    ArrayRef<int64_t> broadcast(axes.begin(), firstRead);
    if (firstRead == axes.end())
      return rewriter.notifyMatchFailure(read, "it reads one element");
    auto typeOf = [&](size_t skipped) {
      return VectorType::get(
          ArrayRef(applyPermutation(type.getShape(), axes)).drop_front(skipped),
          type.getElementType(),
          ArrayRef(applyPermutation(type.getScalableDims(), axes)).drop_front(skipped));
    };
    Location loc = read.getLoc();
    Value value = vector::TransferReadOp::create(
        rewriter, loc, typeOf(broadcast.size()), read.getBase(), read.getIndices(),
        read.getPermutationMap().dropResults(broadcast), read.getPadding(), read.getMask(),
        rewriter.getArrayAttr(ArrayRef(applyPermutation(read.getInBounds().getValue(), axes))
                                  .drop_front(broadcast.size())));
    value = vector::BroadcastOp::create(rewriter, loc, typeOf(0), value);
    rewriter.replaceOpWithNewOp<vector::TransposeOp>(read, value, invertPermutationVector(axes));
    return success();
  }
};

llvm::Error makeOuterProducts(Operation *root) {
  RewritePatternSet contractions(root->getContext()), products(root->getContext());
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(contractions);
  vector::populateVectorReductionToContractPatterns(contractions);
  vector::populateSinkVectorOpsPatterns(contractions);
  contractions.add<SplitOffBroadcast>(root->getContext());
  if (llvm::Error error = applyToScalableCode(root, std::move(contractions)))
    return error;
  vector::populateVectorContractLoweringPatterns(products,
                                                 vector::VectorContractLowering::OuterProduct, 1,
                                                 /*disableOuterProductLowering=*/true);
  vector::TransposeOp::getCanonicalizationPatterns(products, root->getContext());
  return applyToScalableCode(root, std::move(products));
}

PlainPass outerProductsPass(
    "tile-sme-outer-products",
    "Lowers scalable reductions and contractions to chains of vector.outerproduct. Extensions move "
    "next to the reads first, as the sink_ops patterns do, or the chains could not fuse.",
    makeOuterProducts);

llvm::Error splitReads(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<SliceOfBoxMask, ChoiceOfBoxMask, ReadExtractedVector, ReadFlattenedVector,
               ReadColumnAsVector>(root->getContext());
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  return applyToScalableCode(root, std::move(patterns));
}

PlainPass splitReadsPass(
    "tile-sme-split-reads",
    "Reads each vector of an outer product on its own, under a mask of its own. The stock "
    "legalization drops the mask of a column read, and fails on a mask along k.",
    splitReads);

} // namespace
} // namespace tilescope::sme
