// Slices that stock passes misread. MLIR finds the dimensions that a subview drops by
// comparing its strides with its source's, which goes wrong where they are dynamic or have a step.
#include "passes/common/StridedView.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilescope {
namespace {

/// An op that takes or puts a slice, and the shape that the slice has on its own.
struct Slice {
  OffsetSizeAndStrideOpInterface op;
  ArrayRef<int64_t> shape;

  llvm::SmallDenseSet<unsigned> dropped() {
    return *computeRankReductionMask(op.getStaticSizes(), shape);
  }

  /// Whether it has steps, and more sizes that are or may become 1 than it drops.
  bool stepsAmongUnits() {
    auto mayBeOne = [](int64_t size) { return size == 1 || ShapedType::isDynamic(size); };
    size_t count = op.getStaticSizes().size() - shape.size();
    return count > 0 && size_t(llvm::count_if(op.getStaticSizes(), mayBeOne)) > count &&
           !llvm::all_of(op.getStaticStrides(), [](int64_t step) { return step == 1; });
  }

  /// Whether MLIR would drop a size for which `isUnit` holds in place of a later one, and so move
  /// another size, as from [1, ?, 1, ?] to 1x?x?.
  bool keepsEarlierUnit(function_ref<bool(OpFoldResult)> isUnit) {
    if (op.getStaticSizes().size() == shape.size())
      return false;
    llvm::SmallDenseSet<unsigned> gone = dropped();
    bool keptUnit = false, keptAfterUnit = false;
    for (auto [dim, size] : llvm::enumerate(op.getMixedSizes())) {
      if (gone.contains(dim) && keptAfterUnit)
        return true;
      if (gone.contains(dim))
        continue;
      keptAfterUnit |= keptUnit && !(isa<Attribute>(size) && isOneInteger(size));
      keptUnit |= isUnit(size);
    }
    return false;
  }

  /// Joins each dropped dimension to the next that is kept, or else to the last.
  SmallVector<ReassociationIndices> groups() {
    llvm::SmallDenseSet<unsigned> gone = dropped();
    SmallVector<ReassociationIndices> groups;
    ReassociationIndices open;
    for (unsigned dim : llvm::seq(op.getStaticSizes().size())) {
      open.push_back(dim);
      if (!gone.contains(dim))
        groups.push_back(std::exchange(open, {}));
    }
    groups.back().append(open);
    return groups;
  }
};

/// Between two equal strides lie only sizes of 1, whose order matters once one is dynamic.
bool stridesTellDimsApart(memref::SubViewOp op) {
  SmallVector<int64_t> strides = op.getSourceType().getStridesAndOffset().first;
  return ShapedType::isStaticShape(strides) &&
         (op.getType().hasStaticShape() || std::ranges::adjacent_find(strides) == strides.end());
}

bool isMisreadSubview(memref::SubViewOp op) {
  Slice slice{op, op.getType().getShape()};
  auto mayBeOne = [](OpFoldResult size) { return getConstantIntValue(size).value_or(1) == 1; };
  return slice.stepsAmongUnits() || (slice.keepsEarlierUnit(mayBeOne) && !stridesTellDimsApart(op));
}

void viewByStrides(memref::SubViewOp op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  SmallVector<OpFoldResult> allSizes = op.getMixedSizes(), sizes, strides;
  auto parts = memref::ExtractStridedMetadataOp::create(
      f, f.make<memref::SubViewOp>(op.getSource(), op.getMixedOffsets(), allSizes,
                                   op.getMixedStrides()));
  llvm::SmallDenseSet<unsigned> dropped = Slice{op, op.getType().getShape()}.dropped();
  for (unsigned dim : llvm::seq(allSizes.size())) {
    if (dropped.contains(dim))
      continue;
    sizes.push_back(allSizes[dim]);
    strides.emplace_back(parts.getStrides()[dim]);
  }
  rewriter.replaceOp(op, stridedView(f, f.getLoc(), op.getType(), parts.getBaseBuffer(),
                                     parts.getOffset(), sizes, strides));
}

/// Whether bufferization would make such a subview of it. Restating it may cost a copy, so a size
/// counts only once it is known to be 1.
bool isMisreadOnTensors(Slice slice, RankedTensorType whole) {
  bool stridesMayMislead = false;
  for (auto [extent, size] : llvm::zip(whole.getShape(), slice.op.getStaticSizes()))
    stridesMayMislead |= ShapedType::isDynamic(extent) || (extent == 1 && size != 1);
  return slice.stepsAmongUnits() || (stridesMayMislead && slice.keepsEarlierUnit(isOneInteger));
}

bool isMisreadExtract(tensor::ExtractSliceOp op) {
  return isMisreadOnTensors({op, op.getType().getShape()}, op.getSourceType());
}

void extractInFullRank(tensor::ExtractSliceOp op, PatternRewriter &rewriter) {
  Value full =
      clone(rewriter, op, Type(op.getType().clone(op.getStaticSizes())), op->getOperands());
  rewriter.replaceOpWithNewOp<tensor::CollapseShapeOp>(op, op.getType(), full,
                                                       Slice{op, op.getType().getShape()}.groups());
}

template <class Insert>
bool isMisreadInsert(Insert op) {
  return isMisreadOnTensors({op, op.getSourceType().getShape()}, op.getDestType());
}

template <class Insert>
void insertInFullRank(Insert op, PatternRewriter &rewriter) {
  if (isa<tensor::ParallelInsertSliceOp>(op))
    rewriter.setInsertionPoint(op->getParentOp());
  Value full = tensor::ExpandShapeOp::create(
      rewriter, op.getLoc(), op.getSourceType().clone(op.getStaticSizes()), op.getSource(),
      Slice{op, op.getSourceType().getShape()}.groups(), op.getMixedSizes());
  rewriter.modifyOpInPlace(op, [&] { op.getSourceMutable().assign(full); });
}

} // namespace

void addSliceRewrites(Rewrites &rewrites) {
  using tensor::InsertSliceOp, tensor::ParallelInsertSliceOp;
  rewrites.add<memref::SubViewOp>("ViewByStrides", viewByStrides, isMisreadSubview)
      .add<tensor::ExtractSliceOp>("ExtractInFullRank", extractInFullRank, isMisreadExtract)
      .add<InsertSliceOp>("InsertInFullRank", insertInFullRank<InsertSliceOp>,
                          isMisreadInsert<InsertSliceOp>)
      .add<ParallelInsertSliceOp>("InsertInFullRank", insertInFullRank<ParallelInsertSliceOp>,
                                  isMisreadInsert<ParallelInsertSliceOp>);
}

} // namespace tilescope
