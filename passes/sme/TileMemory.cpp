// The stock lowering loads and stores a tile only within the bounds of a 2-D memref, and silently
// takes the memref's inner stride to be 1. These passes see to the other cases.
#include "passes/common/TilePass.h"
#include "passes/sme/Masks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::sme {
namespace {

bool movesTiles(VectorTransferOpInterface transfer) {
  VectorType type = transfer.getVectorType();
  return type.getRank() == 2 && type.allDimsScalable() && isa<MemRefType>(transfer.getShapedType());
}

bool mayLeaveBounds(VectorTransferOpInterface transfer) {
  return transfer.getVectorType().isScalable() && transfer.hasOutOfBoundsDim();
}

llvm::Error maskBounds(VectorTransferOpInterface transfer, PatternRewriter &rewriter) {
  auto around = dyn_cast<vector::MaskOp>(transfer->getParentOp());
  if (around && around.hasPassthru())
    return makeError("its vector.mask gives other values to inactive lanes than its padding");
  if (isa<VectorType>(transfer.getShapedType().getElementType()))
    return makeError("its memory holds vectors");
  Location loc = transfer.getLoc();
  rewriter.setInsertionPoint(around ? around : transfer.getOperation());
  Value given = around ? around.getMask() : transfer.getMask();
  Value box = isBoxMask(given) ? given : Value();
  VectorType type = transfer.getVectorType();
  Value mask =
      createBox(rewriter, loc, vector::inferTransferOpMaskType(type, transfer.getPermutationMap()),
                accessedBounds(rewriter, transfer, box));
  if (given != box)
    mask = arith::AndIOp::create(rewriter, loc, given, mask);
  if (around)
    rewriter.modifyOpInPlace(around, [&] { around.getMaskMutable().assign(mask); });
  rewriter.modifyOpInPlace(transfer, [&] {
    transfer->setAttr("in_bounds",
                      rewriter.getBoolArrayAttr(SmallVector<bool>(type.getRank(), true)));
    if (around)
      return;
    if (auto read = dyn_cast<vector::TransferReadOp>(transfer.getOperation()))
      read.getMaskMutable().assign(mask);
    else
      cast<vector::TransferWriteOp>(transfer.getOperation()).getMaskMutable().assign(mask);
  });
  return llvm::Error::success();
}

/// The plane of `transfer`'s memref that it moves within.
Value planeOf(VectorTransferOpInterface transfer, ArrayRef<unsigned> kept, OpBuilder &builder) {
  Location loc = transfer.getLoc();
  Value memory = transfer.getBase();
  SmallVector<OpFoldResult> offsets = llvm::to_vector_of<OpFoldResult>(transfer.getIndices());
  SmallVector<OpFoldResult> ones(offsets.size(), builder.getIndexAttr(1)), sizes = ones;
  // Dynamic sizes leave no doubt about which dimensions are dropped.
  for (unsigned dimension : kept) {
    offsets[dimension] = builder.getIndexAttr(0);
    sizes[dimension] = memref::DimOp::create(builder, loc, memory, dimension).getResult();
  }
  MemRefType type = memref::SubViewOp::inferRankReducedResultType(
      {ShapedType::kDynamic, ShapedType::kDynamic}, cast<MemRefType>(memory.getType()), offsets,
      sizes, ones);
  return memref::SubViewOp::create(builder, loc, type, memory, offsets, sizes, ones);
}

llvm::Error fitTransfer(VectorTransferOpInterface transfer, PatternRewriter &rewriter) {
  AffineMap map = transfer.getPermutationMap();
  if (!map.isProjectedPermutation())
    return makeError("its map broadcasts");
  if (!isBoxMask(transfer.getMask()))
    return makeError("its mask is not a box, as from vector.create_mask");
  Value mask = transfer.getMask();
  bool plainMask = !mask || mask.getDefiningOp<vector::CreateMaskOp>();
  if (map.getNumDims() == 2 && !transfer.hasOutOfBoundsDim() && plainMask)
    return makeError("it already stays within the bounds of a 2-D memref");

  Location loc = transfer.getLoc();
  VectorType type = transfer.getVectorType();
  if (!transfer.hasOutOfBoundsDim() && mask && matchPattern(mask, m_One()))
    mask = {};
  else if (mask || transfer.hasOutOfBoundsDim())
    mask = createBox(rewriter, loc, vector::inferTransferOpMaskType(type, map),
                     accessedBounds(rewriter, transfer, mask));
  auto [first, second] = std::minmax({map.getDimPosition(0), map.getDimPosition(1)});
  Value memory =
      map.getNumDims() == 2 ? transfer.getBase() : planeOf(transfer, {first, second}, rewriter);
  SmallVector<Value> indices = {transfer.getIndices()[first], transfer.getIndices()[second]};
  auto planeMap = AffineMapAttr::get(compressUnusedDims(map));
  ArrayAttr inBounds = rewriter.getBoolArrayAttr({true, true});
  if (auto read = dyn_cast<vector::TransferReadOp>(transfer.getOperation()))
    rewriter.replaceOpWithNewOp<vector::TransferReadOp>(read, type, memory, indices, planeMap,
                                                        read.getPadding(), mask, inBounds);
  else
    rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(transfer, transfer.getVector(), memory,
                                                         indices, planeMap, mask, inBounds);
  return llvm::Error::success();
}

/// Moves one slice through a vector register, by a transfer that follows the memref's strides.
class StridedSlices {
public:
  template <class Op>
  StridedSlices(Op op, OpBuilder &builder)
      : builder(builder), loc(op.getLoc()), memory(op.getBase()), tileType(op.getVectorType()),
        sliceType(VectorType::Builder(tileType).dropDim(0)), layout(op.getLayout()) {}

  Value load(Value tile, Value slice, ValueRange indices, Value mask, Value padding) {
    if (!padding)
      padding =
          arith::ConstantOp::create(builder, loc, builder.getZeroAttr(tileType.getElementType()));
    Value lanes =
        vector::TransferReadOp::create(builder, loc, sliceType, memory, indices, innermost(indices),
                                       padding, mask, builder.getBoolArrayAttr(true));
    return arm_sme::InsertTileSliceOp::create(builder, loc, lanes, tile, slice, layout);
  }

  void store(Value tile, Value slice, ValueRange indices, Value mask) {
    Value lanes = arm_sme::ExtractTileSliceOp::create(builder, loc, tile, slice, layout);
    vector::TransferWriteOp::create(builder, loc, lanes, memory, indices, innermost(indices), mask,
                                    builder.getBoolArrayAttr(true));
  }

  /// A loop that calls `body(carried, slice, indices, mask)` for each row of a tile in memory.
  scf::ForOp
  forEachRow(ValueRange origin, Value mask, ValueRange initial,
             function_ref<SmallVector<Value>(ValueRange, Value, ValueRange, Value)> body) {
    SmallVector<Value> bounds = boxBounds(builder, loc, mask, tileType);
    return scf::ForOp::create(
        builder, loc, arith::ConstantIndexOp::create(builder, loc, 0),
        lengthOf(builder, loc, tileType, 0), arith::ConstantIndexOp::create(builder, loc, 1),
        initial, [&](OpBuilder &, Location, Value row, ValueRange carried) {
          Value active =
              createBox(builder, loc, sliceType, bounds[1], isBelow(builder, loc, row, bounds[0]));
          Value index = arith::AddIOp::create(builder, loc, origin[0], row);
          scf::YieldOp::create(builder, loc, body(carried, row, {index, origin[1]}, active));
        });
  }

private:
  AffineMapAttr innermost(ValueRange indices) {
    return AffineMapAttr::get(
        AffineMap::getMinorIdentityMap(indices.size(), 1, builder.getContext()));
  }

  OpBuilder &builder;
  Location loc;
  Value memory;
  VectorType tileType, sliceType;
  arm_sme::TileSliceLayout layout;
};

template <class Op>
bool isStrided(Op op) {
  return !op.getMemRefType().isLastDimUnitStride();
}

llvm::Error loadTile(arm_sme::TileLoadOp op, PatternRewriter &rewriter) {
  if (!isBoxMask(op.getMask()))
    return makeError("its mask is not a box, as from vector.create_mask");
  StridedSlices slices(op, rewriter);
  Value empty = arm_sme::GetTileOp::create(rewriter, op.getLoc(), op.getType());
  rewriter.replaceOp(
      op, slices.forEachRow(op.getIndices(), op.getMask(), empty,
                            [&](ValueRange tile, Value row, ValueRange indices, Value mask) {
                              return SmallVector<Value>{
                                  slices.load(tile[0], row, indices, mask, op.getPadding())};
                            }));
  return llvm::Error::success();
}

llvm::Error storeTile(arm_sme::TileStoreOp op, PatternRewriter &rewriter) {
  if (!isBoxMask(op.getMask()))
    return makeError("its mask is not a box, as from vector.create_mask");
  StridedSlices slices(op, rewriter);
  slices.forEachRow(op.getIndices(), op.getMask(), {},
                    [&](ValueRange, Value row, ValueRange indices, Value mask) {
                      slices.store(op.getValueToStore(), row, indices, mask);
                      return SmallVector<Value>();
                    });
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

void loadSlice(arm_sme::LoadTileSliceOp op, PatternRewriter &rewriter) {
  rewriter.replaceOp(
      op, StridedSlices(op, rewriter)
              .load(op.getTile(), op.getTileSliceIndex(), op.getIndices(), op.getMask(), {}));
}

void storeSlice(arm_sme::StoreTileSliceOp op, PatternRewriter &rewriter) {
  StridedSlices(op, rewriter)
      .store(op.getTile(), op.getTileSliceIndex(), op.getIndices(), op.getMask());
  rewriter.eraseOp(op);
}

PlainPass maskBoundsPass(
    "tile-sme-mask-bounds",
    "Turns the bounds check of each scalable transfer into a mask. MLIR's folder would drop the "
    "check wherever the shortest vector fits, and a longer one would then overrun the buffer.",
    [](Rewrites &rewrites) {
      rewrites.add<VectorTransferOpInterface>("MaskScalableBounds", maskBounds, mayLeaveBounds);
    });

PlainPass fitTransfersPass("tile-sme-fit-transfers",
                           "Gives each transfer of tiles a 2-D memref, and a mask in place of a "
                           "bounds check. No other form converts to a tile load or store.",
                           [](Rewrites &rewrites) {
                             rewrites.add<VectorTransferOpInterface>("FitTileTransfer", fitTransfer,
                                                                     movesTiles);
                           });

PlainPass<arm_sme::ArmSMEDialect> followStridesPass(
    "tile-sme-follow-strides",
    "Moves a tile through vector registers where its memref's inner stride is not known to be 1. "
    "The load and store instructions, and the stock lowering to them, ignore that stride.",
    [](Rewrites &rewrites) {
      rewrites.add<arm_sme::TileLoadOp>("LoadStridedTile", loadTile, isStrided<arm_sme::TileLoadOp>)
          .add<arm_sme::TileStoreOp>("StoreStridedTile", storeTile, isStrided<arm_sme::TileStoreOp>)
          .add<arm_sme::LoadTileSliceOp>("LoadStridedSlice", loadSlice,
                                         isStrided<arm_sme::LoadTileSliceOp>)
          .add<arm_sme::StoreTileSliceOp>("StoreStridedSlice", storeSlice,
                                          isStrided<arm_sme::StoreTileSliceOp>);
    });

} // namespace
} // namespace tilescope::sme
