// A memref has a byte for each boolean, where LLVM's loads and stores of vectors have a bit.
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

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
         row && row.getRank() == 1;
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
  auto type = cast<VectorType>(access.row.getType());
  Value lanes = index(type.getNumElements());
  if (type.isScalable())
    lanes = f.make<arith::MulIOp>(lanes, f.make<vector::VectorScaleOp>());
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

bool makesBooleansOfFloats(Operation *op) {
  if (!isa<arith::FPToUIOp, arith::FPToSIOp>(op))
    return false;
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  return type && type.getElementType().isInteger(1);
}

/// A lane that is out of range would be poison, which spreads to the other bits of its byte.
void compareInstead(Operation *op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  Value size = f.make<math::AbsFOp>(op->getOperand(0));
  rewriter.replaceOp(op, f.holds(size, arith::CmpFPredicate::OGE, f.number(size.getType(), 1)));
}

} // namespace

void addBooleanRewrites(Rewrites &rewrites) {
  rewrites.add<Operation *>("MoveBooleansByLanes", moveByLanes, movesRowOfBooleans)
      .add<Operation *>("CompareForBooleans", compareInstead, makesBooleansOfFloats);
}

} // namespace tilescope
