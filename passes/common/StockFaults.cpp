#include "passes/common/StockFaults.h"

#include "passes/common/TilePass.h"
#include "passes/common/VectorContraction.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

using Order = arith::CmpFPredicate;

/// Makes elementwise ops in front of `op`.
struct Formula : ImplicitLocOpBuilder {
  Formula(Operation *op, PatternRewriter &rewriter) : ImplicitLocOpBuilder(op->getLoc(), rewriter) {}

  template <class Op, class... Operands>
  Value make(Operands... operands) {
    return Op::create(*this, operands...);
  }
  Value number(Type type, double value) {
    TypedAttr element = getFloatAttr(getElementTypeOrSelf(type), value);
    auto vector = dyn_cast<VectorType>(type);
    return make<arith::ConstantOp>(vector ? TypedAttr(SplatElementsAttr::get(vector, element))
                                          : element);
  }
  Value holds(Value left, Order order, Value right) {
    return make<arith::CmpFOp>(order, left, right);
  }
  Value choose(Value condition, Value then, Value otherwise) {
    return make<arith::SelectOp>(condition, then, otherwise);
  }
};

/// Those on tensors become linalg ops first.
bool isOffTensors(Operation *op) { return !isa<TensorType>(op->getResult(0).getType()); }

void expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(), op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin());
}

/// Kahan's way: `u - 1` and `log(u)` have the same rounding error of `u`, which cancels.
void expandExpm1(math::ExpM1Op op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  Value x = op.getOperand(), one = f.number(x.getType(), 1), u = f.make<math::ExpOp>(x);
  Value plain = f.make<arith::SubFOp>(u, one);
  Value corrected = f.make<arith::MulFOp>(plain, f.make<arith::DivFOp>(x, f.make<math::LogOp>(u)));
  Value nearZero = f.choose(f.holds(u, Order::OEQ, one), x, corrected);
  rewriter.replaceOp(op,
                     f.choose(f.holds(f.make<math::AbsFOp>(x), Order::OLT, one), nearZero, plain));
}

void expandLog1p(math::Log1pOp op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  Value x = op.getOperand(), one = f.number(x.getType(), 1), u = f.make<arith::AddFOp>(x, one);
  Value plain = f.make<math::LogOp>(u);
  Value corrected =
      f.make<arith::MulFOp>(plain, f.make<arith::DivFOp>(x, f.make<arith::SubFOp>(u, one)));
  Value nearZero = f.choose(f.holds(u, Order::OEQ, one), x, corrected);
  rewriter.replaceOp(op,
                     f.choose(f.holds(f.make<math::AbsFOp>(x), Order::OLT, one), nearZero, plain));
}

bool hasRoundingMode(arith::TruncFOp op) {
  return op.getRoundingmode() && isOffTensors(op) &&
         isa<Float16Type, BFloat16Type, Float32Type>(getElementTypeOrSelf(op.getType()));
}

/// Rounds to the nearest, and then takes the neighbour where the mode wants the other side.
void roundByHand(arith::TruncFOp op, PatternRewriter &rewriter) {
  using Mode = arith::RoundingMode;
  Formula f(op, rewriter);
  Value x = op.getIn(), nearest = f.make<arith::TruncFOp>(op.getType(), x);
  Type integers = f.getIntegerType(getElementTypeOrSelf(nearest).getIntOrFloatBitWidth());
  if (auto vector = dyn_cast<VectorType>(op.getType()))
    integers = vector.clone(integers);
  auto neighbour = [&](int64_t steps) {
    Value bits = f.make<arith::AddIOp>(f.make<arith::BitcastOp>(integers, nearest),
                                       createScalarOrSplatConstant(f, f.getLoc(), integers, steps));
    return f.make<arith::BitcastOp>(op.getType(), bits);
  };
  auto widened = [&](Value narrow) { return f.make<arith::ExtFOp>(x.getType(), narrow); };
  Value larger = neighbour(1), smaller = neighbour(-1), rounded = widened(nearest);
  Value isPositive = f.holds(x, Order::OGT, f.number(x.getType(), 0)), isOff, other;
  switch (*op.getRoundingmode()) {
  case Mode::to_nearest_even:
    return rewriter.replaceOp(op, nearest);
  case Mode::upward:
    isOff = f.holds(rounded, Order::OLT, x);
    other = f.choose(isPositive, larger, smaller);
    break;
  case Mode::downward:
    isOff = f.holds(rounded, Order::OGT, x);
    other = f.choose(isPositive, smaller, larger);
    break;
  case Mode::toward_zero:
    isOff = f.holds(f.make<math::AbsFOp>(rounded), Order::OGT, f.make<math::AbsFOp>(x));
    other = smaller;
    break;
  case Mode::to_nearest_away:
    isOff = f.holds(f.make<arith::SubFOp>(x, rounded), Order::OEQ,
                    f.make<arith::SubFOp>(widened(larger), x));
    other = larger;
    break;
  }
  rewriter.replaceOp(op, f.choose(isOff, other, nearest));
}

/// How the op in `mask` combines, where that is a reduction whose mask stock passes mishandle.
std::optional<vector::CombiningKind> mishandledKind(vector::MaskOp mask) {
  using Kind = vector::CombiningKind;
  std::optional<Kind> kind;
  if (auto multi = dyn_cast_if_present<vector::MultiDimReductionOp>(mask.getMaskableOp())) {
    kind = multi.getKind();
    auto isUnit = [&](int64_t dim) { return multi.getSourceVectorType().getDimSize(dim) == 1; };
    if (llvm::all_of(multi.getReductionDims(), isUnit))
      return kind;
  } else if (auto single = dyn_cast_if_present<vector::ReductionOp>(mask.getMaskableOp())) {
    kind = single.getKind();
    if (single.getSourceVectorType().getNumElements() == 1)
      return kind;
  }
  return kind == Kind::MAXIMUMF || kind == Kind::MINIMUMF ? kind : std::nullopt;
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

/// Stock passes take apart those that permute only the innermost dimensions, and rightly.
bool isMaskedAndTransposing(VectorTransferOpInterface transfer) {
  SmallVector<unsigned> unused;
  return transfer.getMask() && !isIdentityPermutation(memoryOrder(transfer)) &&
         (!transfer.getPermutationMap().isPermutationOfMinorIdentityWithBroadcasting(unused) ||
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
    write.setPermutationMap(AffineMap::getMinorIdentityMap(map.getNumDims(), rank, map.getContext()));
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

void mergeWithOld(vector::TransferWriteOp write, PatternRewriter &rewriter) {
  Formula f(write, rewriter);
  Value old = vector::TransferReadOp::create(f, write.getVectorType(), write.getBase(),
                                             write.getIndices(), std::nullopt,
                                             write.getPermutationMapAttr(), write.getInBounds());
  Value merged = f.choose(write.getMask(), write.getVector(), old);
  rewriter.modifyOpInPlace(write, [&] {
    write.getValueToStoreMutable().assign(merged);
    write.getMaskMutable().clear();
  });
}

/// A memref has a byte for each boolean, where LLVM's loads and stores of vectors have a bit.
bool movesRowOfBooleans(Operation *op) {
  if (!isa<vector::TransferReadOp, vector::TransferWriteOp, vector::LoadOp, vector::StoreOp,
           vector::MaskedLoadOp, vector::MaskedStoreOp>(op) ||
      isa<vector::MaskOp>(op->getParentOp()))
    return false;
  auto memory = llvm::find_if(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
  Value moved = op->getNumResults()              ? Value(op->getResult(0))
                : isa<vector::MaskedStoreOp>(op) ? op->getOperands().back()
                                                 : op->getOperand(0);
  auto row = dyn_cast<VectorType>(moved.getType());
  return memory != op->getOperandTypes().end() && getElementTypeOrSelf(*memory).isInteger(1) &&
         row && row.getRank() == 1 && !row.isScalable();
}

/// Any of those accesses, in one form.
struct RowAccess {
  Value memory;
  SmallVector<Value> start;
  /// What a write stores, or what a read gives for the lanes that it leaves out.
  Value row;
  /// It may be null.
  Value mask;
  /// The dimension that the lanes run along; absent for a broadcast.
  std::optional<unsigned> along;
};

RowAccess rowAccessOf(Operation *op, Formula &f) {
  auto lastOf = [](auto access) -> unsigned { return access.getIndices().size() - 1; };
  if (auto load = dyn_cast<vector::LoadOp>(op))
    return {load.getBase(), load.getIndices(),
            f.make<arith::ConstantOp>(f.getZeroAttr(load.getType())), nullptr, lastOf(load)};
  if (auto load = dyn_cast<vector::MaskedLoadOp>(op))
    return {load.getBase(), load.getIndices(), load.getPassThru(), load.getMask(), lastOf(load)};
  if (auto store = dyn_cast<vector::StoreOp>(op))
    return {store.getBase(), store.getIndices(), store.getValueToStore(), nullptr, lastOf(store)};
  if (auto store = dyn_cast<vector::MaskedStoreOp>(op))
    return {store.getBase(), store.getIndices(), store.getValueToStore(), store.getMask(),
            lastOf(store)};
  auto transfer = cast<VectorTransferOpInterface>(op);
  auto read = dyn_cast<vector::TransferReadOp>(op);
  RowAccess access{transfer.getBase(), transfer.getIndices(),
                   read ? f.make<vector::BroadcastOp>(read.getType(), read.getPadding())
                        : transfer.getVector(),
                   transfer.getMask()};
  if (!transfer.isBroadcastDim(0))
    access.along = transfer.getPermutationMap().getDimPosition(0);
  return access;
}

void moveByLanes(Operation *op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  RowAccess access = rowAccessOf(op, f);
  bool reads = op->getNumResults() > 0;
  auto index = [&](int64_t value) { return f.make<arith::ConstantIndexOp>(value); };
  Value lanes = index(cast<VectorType>(access.row.getType()).getNumElements());
  if (access.along && isa<VectorTransferOpInterface>(op)) {
    Value size = f.make<memref::DimOp>(access.memory, index(*access.along));
    lanes = f.make<arith::MinSIOp>(lanes, f.make<arith::SubIOp>(size, access.start[*access.along]));
  }
  auto loop = scf::ForOp::create(f, index(0), lanes, index(1), access.row);
  f.setInsertionPointToStart(loop.getBody());
  Value lane = loop.getInductionVar(), row = loop.getRegionIterArg(0);
  if (access.along)
    access.start[*access.along] = f.make<arith::AddIOp>(access.start[*access.along], lane);
  if (access.mask) {
    OpFoldResult place = access.along ? OpFoldResult(lane) : f.getIndexAttr(0);
    auto branch = scf::IfOp::create(f, row.getType(), f.make<vector::ExtractOp>(access.mask, place),
                                    /*withElseRegion=*/true);
    scf::YieldOp::create(f, branch.getResults());
    f.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(f, row);
    f.setInsertionPointToStart(branch.thenBlock());
  }
  if (reads)
    row = f.make<vector::InsertOp>(f.make<memref::LoadOp>(access.memory, access.start), row,
                                   OpFoldResult(lane));
  else
    memref::StoreOp::create(f, f.make<vector::ExtractOp>(row, OpFoldResult(lane)), access.memory,
                            access.start);
  scf::YieldOp::create(f, row);
  rewriter.replaceOp(op, loop.getResults().take_front(reads));
}

} // namespace

llvm::Error avoidStockFaults(Operation *root) {
  return Rewrites(root)
      .add<math::ClampFOp>("ExpandClamp", expandClamp)
      .add<math::ExpM1Op>("ExpandExpm1", expandExpm1, isOffTensors)
      .add<math::Log1pOp>("ExpandLog1p", expandLog1p, isOffTensors)
      .add<arith::TruncFOp>("RoundByHand", roundByHand, hasRoundingMode)
      .add<vector::MaskOp>("NeutralizeMaskedLanes", neutralizeLanes,
                           [](vector::MaskOp mask) { return mishandledKind(mask).has_value(); })
      .add<vector::TransferReadOp>("ReadThenTranspose", readThenTranspose, isMaskedAndTransposing)
      .add<vector::TransferWriteOp>("TransposeThenWrite", transposeThenWrite,
                                    isMaskedAndTransposing)
      .add<vector::TransferWriteOp>("FillGapsOfMaskedWrite", fillGaps, isMaskedWithGaps)
      .add<vector::TransferWriteOp>("MergeMaskedWrite", mergeWithOld, isMaskedOverTensor)
      .add<Operation *>("MoveBooleansByLanes", moveByLanes, movesRowOfBooleans)
      .apply();
}

} // namespace tilescope
