// Slices and casts of memory that stock passes misread.
#include "passes/common/StridedView.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Where strides are dynamic, MLIR takes a subview to drop the first of its sizes of 1. This says
/// whether that gives another shape, as it does from [1, ?, 1, ?] to 1x?x?.
bool dropsLaterUnit(ArrayRef<int64_t> sizes, ArrayRef<int64_t> shape) {
  SmallVector<int64_t> assumed(sizes);
  while (assumed.size() > shape.size())
    assumed.erase(llvm::find(assumed, 1));
  return !llvm::equal(llvm::map_range(assumed, [](int64_t size) { return size == 1; }),
                      llvm::map_range(shape, [](int64_t size) { return size == 1; }));
}

bool isMisreadSubview(memref::SubViewOp op) {
  ArrayRef<int64_t> sizes = op.getStaticSizes(), shape = op.getType().getShape();
  return dropsLaterUnit(sizes, shape) &&
         !llvm::equal(shape, llvm::map_range((~op.getDroppedDims()).set_bits(),
                                             [&](int dim) { return sizes[dim]; }));
}

void viewByStrides(memref::SubViewOp op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  SmallVector<OpFoldResult> allSizes = op.getMixedSizes(), sizes, strides;
  auto parts = memref::ExtractStridedMetadataOp::create(
      f, f.make<memref::SubViewOp>(op.getSource(), op.getMixedOffsets(), allSizes,
                                   op.getMixedStrides()));
  auto dropped = *computeRankReductionMask(op.getStaticSizes(), op.getType().getShape());
  for (unsigned dim : llvm::seq(allSizes.size())) {
    if (dropped.contains(dim))
      continue;
    sizes.push_back(allSizes[dim]);
    strides.emplace_back(parts.getStrides()[dim]);
  }
  rewriter.replaceOp(op, stridedView(f, f.getLoc(), op.getType(), parts.getBaseBuffer(),
                                     parts.getOffset(), sizes, strides));
}

/// Whether bufferization may make such a subview of it.
bool isMisreadSlice(OffsetSizeAndStrideOpInterface slice, RankedTensorType part,
                    RankedTensorType whole) {
  return !whole.hasStaticShape() && dropsLaterUnit(slice.getStaticSizes(), part.getShape());
}

/// Joins each size of 1 to the next larger one, or else to the last.
SmallVector<ReassociationIndices> groupsWithoutUnits(RankedTensorType type) {
  SmallVector<ReassociationIndices> groups;
  ReassociationIndices open;
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    open.push_back(dim);
    if (size != 1)
      groups.push_back(std::exchange(open, {}));
  }
  groups.back().append(open);
  return groups;
}

void extractWithoutUnits(tensor::ExtractSliceOp op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  SmallVector<ReassociationIndices> groups = groupsWithoutUnits(op.getType());
  RankedTensorType bare = tensor::CollapseShapeOp::inferCollapsedType(op.getType(), groups);
  Value slice = clone(rewriter, op, Type(bare), op->getOperands());
  rewriter.replaceOp(op, f.make<tensor::ExpandShapeOp>(op.getType(), slice, groups));
}

template <class Insert>
void insertWithoutUnits(Insert op, PatternRewriter &rewriter) {
  if (isa<tensor::ParallelInsertSliceOp>(op))
    rewriter.setInsertionPoint(op->getParentOp());
  Value bare = tensor::CollapseShapeOp::create(rewriter, op.getLoc(), op.getSource(),
                                               groupsWithoutUnits(op.getSourceType()));
  rewriter.modifyOpInPlace(op, [&] { op.getSourceMutable().assign(bare); });
}

template <class Insert>
bool isMisreadInsert(Insert op) {
  return isMisreadSlice(op, op.getSourceType(), op.getDestType());
}

/// LLVM pads, aligns and packs a vector in memory in other ways than the scalars that it views.
template <class Access>
bool goesThroughCast(Access access) {
  auto cast = access.getMemRef().template getDefiningOp<vector::TypeCastOp>();
  return cast && !isa<VectorType>(cast.getMemRefType().getElementType());
}

template <class Access>
void transferScalars(Access access, PatternRewriter &rewriter) {
  Formula f(access, rewriter);
  auto cast = access.getMemRef().template getDefiningOp<vector::TypeCastOp>();
  auto type = llvm::cast<VectorType>(access.getMemRefType().getElementType());
  SmallVector<Value> start = access.getIndices();
  start.append(type.getRank(), f.make<arith::ConstantIndexOp>(0));
  SmallVector<bool> inBounds(type.getRank(), true);
  if constexpr (std::is_same_v<Access, memref::LoadOp>)
    rewriter.replaceOpWithNewOp<vector::TransferReadOp>(access, type, cast.getMemref(), start,
                                                        std::nullopt, inBounds);
  else
    rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(access, access.getValue(),
                                                         cast.getMemref(), start, inBounds);
}

} // namespace

void addViewRewrites(Rewrites &rewrites) {
  using memref::LoadOp, memref::StoreOp, tensor::InsertSliceOp, tensor::ParallelInsertSliceOp;
  rewrites.add<memref::SubViewOp>("ViewByStrides", viewByStrides, isMisreadSubview)
      .add<tensor::ExtractSliceOp>("ExtractWithoutUnits", extractWithoutUnits,
                                   [](tensor::ExtractSliceOp op) {
                                     return isMisreadSlice(op, op.getType(), op.getSourceType());
                                   })
      .add<InsertSliceOp>("InsertWithoutUnits", insertWithoutUnits<InsertSliceOp>,
                          isMisreadInsert<InsertSliceOp>)
      .add<ParallelInsertSliceOp>("InsertWithoutUnits", insertWithoutUnits<ParallelInsertSliceOp>,
                                  isMisreadInsert<ParallelInsertSliceOp>)
      .add<LoadOp>("LoadScalarsOfCast", transferScalars<LoadOp>, goesThroughCast<LoadOp>)
      .add<StoreOp>("StoreScalarsOfCast", transferScalars<StoreOp>, goesThroughCast<StoreOp>);
}

} // namespace tilescope
