// Reductions and transfers whose mask stock passes lose or misread.
#include "passes/common/VectorContraction.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tilescope {
namespace {

/// How the op in `mask` combines, where that is a reduction whose mask stock passes mishandle.
std::optional<vector::CombiningKind> mishandledKind(vector::MaskOp mask) {
  using Kind = vector::CombiningKind;
  std::optional<Kind> kind;
  if (auto multi = dyn_cast_if_present<vector::MultiDimReductionOp>(mask.getMaskableOp())) {
    kind = multi.getKind();
    auto isUnit = [&](int64_t dim) { return multi.getSourceVectorType().getDimSize(dim) == 1; };
    // These can only be lowered as outer products, mask and all.
    bool sumsScalableProducts =
        kind == Kind::ADD && multi.getSourceVectorType().getNumScalableDims() == 2 &&
        isa_and_present<arith::MulFOp, arith::MulIOp>(multi.getSource().getDefiningOp());
    if (llvm::all_of(multi.getReductionDims(), isUnit) && !sumsScalableProducts)
      return kind;
  } else if (auto single = dyn_cast_if_present<vector::ReductionOp>(mask.getMaskableOp())) {
    kind = single.getKind();
    if (single.getSourceVectorType().getNumElements() == 1)
      return kind;
  }
  bool onIndices = kind && getElementTypeOrSelf(mask.getResult(0)).isIndex();
  return onIndices || kind == Kind::MAXIMUMF || kind == Kind::MINIMUMF ? kind : std::nullopt;
}

void neutralizeLanes(vector::MaskOp mask, PatternRewriter &rewriter) {
  Formula f(mask, rewriter);
  Operation *reduction = mask.getMaskableOp();
  auto type = cast<VectorType>(reduction->getOperand(0).getType());
  TypedAttr neutral = neutralElement(*mishandledKind(mask), type.getElementType(), f, f.getLoc());
  SmallVector<Value> operands = reduction->getOperands();
  operands[0] = f.choose(mask.getMask(), operands[0],
                         f.make<arith::ConstantOp>(SplatElementsAttr::get(type, neutral)));
  rewriter.replaceOp(mask, clone(rewriter, reduction, reduction->getResultTypes(), operands));
}

/// The dimensions of the transfer's vector in the order of the memory's. Broadcast ones stay.
SmallVector<int64_t> memoryOrder(VectorTransferOpInterface transfer) {
  AffineMap map = transfer.getPermutationMap();
  auto order = llvm::to_vector(llvm::seq<int64_t>(map.getNumResults()));
  auto places =
      llvm::filter_to_vector(order, [&](int64_t dim) { return !transfer.isBroadcastDim(dim); });
  SmallVector<int64_t> sorted = places;
  std::ranges::sort(sorted, {}, [&](int64_t dim) { return map.getDimPosition(dim); });
  for (auto [place, dim] : llvm::zip(places, sorted))
    order[place] = dim;
  return order;
}

/// Stock passes take apart those that exchange only the two innermost dimensions, and rightly.
bool isMaskedAndTransposing(VectorTransferOpInterface transfer) {
  SmallVector<unsigned> unused;
  return transfer.getMask() && !isIdentityPermutation(memoryOrder(transfer)) &&
         (transfer.getVectorType().getRank() > 2 ||
          !transfer.getPermutationMap().isPermutationOfMinorIdentityWithBroadcasting(unused) ||
          isa<TensorType>(transfer.getShapedType()));
}

template <class Transfer>
void putInOrder(Transfer transfer, ArrayRef<int64_t> order, PatternRewriter &rewriter) {
  AffineMap map = transfer.getPermutationMap();
  transfer.setPermutationMap(AffineMap::get(
      map.getNumDims(), 0, applyPermutation(map.getResults(), order), map.getContext()));
  transfer.setInBoundsAttr(
      rewriter.getBoolArrayAttr(applyPermutation(transfer.getInBoundsValues(), order)));
}

void readThenTranspose(vector::TransferReadOp read, PatternRewriter &rewriter) {
  SmallVector<int64_t> order = memoryOrder(read);
  VectorType type = read.getVectorType();
  Type ordered = VectorType::get(applyPermutation(type.getShape(), order), type.getElementType(),
                                 applyPermutation(type.getScalableDims(), order));
  vector::TransferReadOp plain = clone(rewriter, read, ordered, read->getOperands());
  putInOrder(plain, order, rewriter);
  rewriter.replaceOpWithNewOp<vector::TransposeOp>(read, plain, invertPermutationVector(order));
}

void transposeThenWrite(vector::TransferWriteOp write, PatternRewriter &rewriter) {
  SmallVector<int64_t> order = memoryOrder(write);
  Value ordered = vector::TransposeOp::create(rewriter, write.getLoc(), write.getVector(), order);
  rewriter.modifyOpInPlace(write, [&] {
    write.getValueToStoreMutable().assign(ordered);
    putInOrder(write, order, rewriter);
  });
}

bool readsWithPassthru(vector::MaskOp mask) {
  return mask.hasPassthru() && isa_and_present<vector::TransferReadOp>(mask.getMaskableOp());
}

void selectPassthru(vector::MaskOp mask, PatternRewriter &rewriter) {
  Formula f(mask, rewriter);
  auto read = cast<vector::TransferReadOp>(rewriter.clone(*mask.getMaskableOp()));
  read.getMaskMutable().assign(mask.getMask());
  // The mask has the dimensions that are not broadcast, in the order of the memory's.
  VectorType type = read.getVectorType();
  SmallVector<int64_t> order = memoryOrder(read);
  std::ranges::stable_partition(order, [&](int64_t dim) { return read.isBroadcastDim(dim); });
  Type spread = VectorType::get(applyPermutation(type.getShape(), order), f.getI1Type(),
                                applyPermutation(type.getScalableDims(), order));
  Value lanes = f.createOrFold<vector::TransposeOp>(
      f.createOrFold<vector::BroadcastOp>(spread, mask.getMask()), invertPermutationVector(order));
  rewriter.replaceOp(mask, f.choose(lanes, read, mask.getPassthru()));
}

bool isMaskedWithGaps(vector::TransferWriteOp write) {
  return write.getMask() && write.getVectorType().getRank() > 1 &&
         isIdentityPermutation(memoryOrder(write)) && !write.getPermutationMap().isMinorIdentity();
}

/// Gives the vector a dimension of size 1 for each of the memory's that it skips.
void fillGaps(vector::TransferWriteOp write, PatternRewriter &rewriter) {
  AffineMap map = write.getPermutationMap();
  VectorType type = write.getVectorType();
  unsigned first = map.getDimPosition(0), rank = map.getNumDims() - first;
  SmallVector<int64_t> shape(rank, 1);
  SmallVector<bool> scalable(rank, false), inBounds(rank, true);
  for (unsigned dim = 0; dim < type.getRank(); ++dim) {
    unsigned place = map.getDimPosition(dim) - first;
    shape[place] = type.getDimSize(dim);
    scalable[place] = type.getScalableDims()[dim];
    inBounds[place] = write.isDimInBounds(dim);
  }
  auto reshaped = [&](Value value) {
    return vector::ShapeCastOp::create(
        rewriter, write.getLoc(), VectorType::get(shape, getElementTypeOrSelf(value), scalable),
        value);
  };
  rewriter.modifyOpInPlace(write, [&] {
    write.getValueToStoreMutable().assign(reshaped(write.getVector()));
    write.getMaskMutable().assign(reshaped(write.getMask()));
    write.setPermutationMap(
        AffineMap::getMinorIdentityMap(map.getNumDims(), rank, map.getContext()));
    write.setInBoundsAttr(rewriter.getBoolArrayAttr(inBounds));
  });
}

/// Whether bufferization would take it to overwrite all of its tensor.
bool isMaskedOverTensor(vector::TransferWriteOp write) {
  auto tensor = dyn_cast<RankedTensorType>(write.getShapedType());
  VectorType vector = write.getVectorType();
  auto isCovered = [](auto sizes) { return std::get<0>(sizes) <= std::get<1>(sizes); };
  return write.getMask() && tensor && tensor.hasStaticShape() &&
         tensor.getElementType() == vector.getElementType() &&
         isIdentityPermutation(memoryOrder(write)) &&
         llvm::all_of(llvm::zip(tensor.getShape(), vector.getShape()), isCovered);
}

/// LLVM has no type for a vector with two scalable dimensions, and so no select between them.
bool canSelect(VectorType type) { return type.getNumScalableDims() < 2; }

bool needsMerge(vector::TransferWriteOp write) {
  return canSelect(write.getVectorType()) && isMaskedOverTensor(write);
}

void mergeWithOld(vector::TransferWriteOp write, PatternRewriter &rewriter) {
  Formula f(write, rewriter);
  // It may be the mask alone that keeps the write in bounds.
  ArrayAttr checked = f.getBoolArrayAttr(SmallVector<bool>(write.getTransferRank(), false));
  Value old =
      vector::TransferReadOp::create(f, write.getVectorType(), write.getBase(), write.getIndices(),
                                     std::nullopt, write.getPermutationMapAttr(), checked);
  Value merged = f.choose(write.getMask(), write.getVector(), old);
  rewriter.modifyOpInPlace(write, [&] {
    write.getValueToStoreMutable().assign(merged);
    write.getMaskMutable().clear();
    write.setInBoundsAttr(checked);
  });
}

bool needsCopy(vector::TransferWriteOp write) {
  auto fresh = write.getBase().getDefiningOp<bufferization::AllocTensorOp>();
  bool hasOwnCopy = fresh && fresh->hasOneUse() && fresh->getBlock() == write->getBlock();
  return !canSelect(write.getVectorType()) && isMaskedOverTensor(write) && !hasOwnCopy;
}

void writeToCopy(vector::TransferWriteOp write, PatternRewriter &rewriter) {
  Value copy = bufferization::AllocTensorOp::create(rewriter, write.getLoc(),
                                                    cast<RankedTensorType>(write.getShapedType()),
                                                    ValueRange(), write.getBase());
  rewriter.modifyOpInPlace(write, [&] { write.getBaseMutable().assign(copy); });
}

} // namespace

void addMaskRewrites(Rewrites &rewrites) {
  rewrites
      .add<vector::MaskOp>("NeutralizeMaskedLanes", neutralizeLanes,
                           [](vector::MaskOp mask) { return mishandledKind(mask).has_value(); })
      .add<vector::MaskOp>("SelectPassthru", selectPassthru, readsWithPassthru)
      .add<vector::TransferReadOp>("ReadThenTranspose", readThenTranspose, isMaskedAndTransposing)
      .add<vector::TransferWriteOp>("TransposeThenWrite", transposeThenWrite,
                                    isMaskedAndTransposing)
      .add<vector::TransferWriteOp>("FillGapsOfMaskedWrite", fillGaps, isMaskedWithGaps)
      .add<vector::TransferWriteOp>("MergeMaskedWrite", mergeWithOld, needsMerge)
      .add<vector::TransferWriteOp>("MaskedWriteToCopy", writeToCopy, needsCopy);
}

} // namespace tilescope
