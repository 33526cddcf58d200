// MLIR 22 fails on a conversion across subgroups and erases one across lanes. Here both go through
// shared local memory: the old owners store, and the new ones load.
#include "passes/common/TilePass.h"
#include "passes/xegpu/Anchors.h"
#include "passes/xegpu/lower/Refusals.h"
#include "passes/xegpu/lower/SharedBuffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr int64_t mostSubgroups = 64;

VectorType vectorOf(xegpu::ConvertLayoutOp op) { return cast<VectorType>(op->getResultTypes()[0]); }

Difference differenceOf(xegpu::ConvertLayoutOp op, Kind kind) {
  return compare(kind, Slot{op, 0}.written(), Slot{op, 1}.written(), shapeOf(op));
}

/// A matrix in shared local memory for `op` to pass its data through.
llvm::Expected<Value> sharedMatrix(RewriterBase &rewriter, xegpu::ConvertLayoutOp op,
                                   StringRef purpose, Extents shape) {
  Type element = vectorOf(op).getElementType();
  if (shape.size() > 2)
    return makeError("it has {0} dimensions, and a matrix in shared local memory has 2",
                     shape.size());
  if (elementBits(element) < 8)
    return makeError("its elements have {0} bits, less than a byte", elementBits(element));
  llvm::Expected<Value> memory = sharedBuffer(rewriter, op, purpose, rewriter.getI8Type(),
                                              bytesOf(VectorType::get(shape, element)));
  if (!memory)
    return memory.takeError();
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointAfterValue(*memory);
  auto matrix = xegpu::MemDescType::get(op.getContext(), endingIn(2, shape), element, {});
  return xegpu::CreateMemDescOp::create(rewriter, op.getLoc(), matrix, *memory).getResult();
}

Value laidOut(RewriterBase &rewriter, const Tiling &tiling, Operation *op) {
  writeTemporary(rewriter, op->getResult(0), tiling);
  return op->getResult(0);
}

Value extractBox(RewriterBase &rewriter, Location location, Value vector, const Tiling &tiling,
                 Extents corner, Extents box) {
  if (box == shapeOf(vector))
    return vector;
  return laidOut(rewriter, tiling,
                 vector::ExtractStridedSliceOp::create(rewriter, location, vector, corner, box,
                                                       Dims(box.size(), 1)));
}

/// `vector`, or zeros of `type` if that is null, with `part` put in.
Value insertBox(RewriterBase &rewriter, Value part, VectorType type, Value vector,
                const Tiling &tiling, Extents corner) {
  if (part.getType() == type)
    return part;
  if (!vector)
    vector =
        laidOut(rewriter, tiling,
                arith::ConstantOp::create(rewriter, part.getLoc(), rewriter.getZeroAttr(type)));
  return laidOut(rewriter, tiling,
                 vector::InsertStridedSliceOp::create(rewriter, part.getLoc(), part, vector, corner,
                                                      Dims(corner.size(), 1)));
}

/// Moves boxes of vectors to and from a matrix, one instruction tile at a time.
struct TileMover {
  RewriterBase &rewriter;
  Location location;
  Value matrix;
  /// Where each box starts in the matrix.
  SmallVector<OpFoldResult> origin;

  void store(Value vector, const Tiling &tiling, Extents corner, Extents box) const {
    forEachTile(tiling, shapeOf(vector), corner, box, [&](Extents tile, Extents at, auto place) {
      Value part = extractBox(rewriter, location, vector, tiling, at, tile);
      xegpu::StoreMatrixOp::create(rewriter, location, part, typedMatrix(), place,
                                   tiling.attribute(rewriter.getContext()));
    });
  }

  /// Returns `vector`, or zeros if that is null, with the box filled in.
  Value load(VectorType type, Value vector, const Tiling &tiling, Extents corner,
             Extents box) const {
    forEachTile(tiling, type.getShape(), corner, box, [&](Extents tile, Extents at, auto place) {
      Value part = xegpu::LoadMatrixOp::create(
          rewriter, location, VectorType::get(tile, type.getElementType()), typedMatrix(), place,
          tiling.attribute(rewriter.getContext()));
      vector = insertBox(rewriter, part, type, vector, tiling, at);
    });
    return vector;
  }

private:
  TypedValue<xegpu::MemDescType> typedMatrix() const {
    return cast<TypedValue<xegpu::MemDescType>>(matrix);
  }

  template <class Visit>
  void forEachTile(const Tiling &tiling, Extents shape, Extents corner, Extents box,
                   Visit visit) const {
    const Dims tile = tiling.tileShape(shape);
    for (SmallVector<int64_t> within : StaticTileOffsetRange(box, tile)) {
      SmallVector<OpFoldResult> place = origin;
      Dims at(corner);
      for (auto [offset, start, step] :
           llvm::zip(MutableArrayRef(place).take_back(at.size()), at, within)) {
        start += step;
        offset = rewriter.createOrFold<arith::AddIOp>(
            location, getValueOrCreateConstantIndexOp(rewriter, location, offset),
            arith::ConstantIndexOp::create(rewriter, location, step));
      }
      visit(Extents(tile), Extents(at), ArrayRef<OpFoldResult>(place));
    }
  }
};

SmallVector<OpFoldResult> matrixStart(Builder &builder) {
  return {builder.getIndexAttr(0), builder.getIndexAttr(0)};
}

/// Stock distribution takes a conversion only between plain layouts with equal subgroup fields.
bool needsLoweringAtWorkgroup(xegpu::ConvertLayoutOp op) {
  const Tiling from = Slot{op, 0}.written(), to = Slot{op, 1}.written();
  return isAt(op, Level::Workgroup) && from.has(Kind::Subgroup) && to.has(Kind::Subgroup) &&
         (from.only(Kind::Subgroup) != to.only(Kind::Subgroup) || !from.sliced.empty());
}

bool crossesLanes(xegpu::ConvertLayoutOp op) {
  return isAt(op, Level::Subgroup) && Slot{op, 0}.written().has(Kind::Lane) &&
         Slot{op, 1}.written().has(Kind::Lane) && differenceOf(op, Kind::Lane).owners.sent > 0;
}

llvm::Error convertSplat(xegpu::ConvertLayoutOp op, PatternRewriter &rewriter) {
  SplatElementsAttr splat;
  if (!matchPattern(op.getSource(), m_Constant(&splat)))
    return makeError("the source is not one constant throughout");
  auto copy = arith::ConstantOp::create(rewriter, op.getLoc(), splat);
  writeTemporary(rewriter, copy->getResult(0), Slot{op, 1}.written());
  replaceAndPrune(rewriter, op, copy.getResult());
  return llvm::Error::success();
}

/// Whether some subgroup may still be reading `buffer`, for another conversion or another trip of
/// a loop.
bool mayBeInUse(Operation *op, Value buffer) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  auto own = buffer.getDefiningOp<memref::GetGlobalOp>();
  return op->getBlock() != &function.front() ||
         llvm::any_of(function.front().getOps<memref::GetGlobalOp>(),
                      [&](auto other) { return other != own && other.getName() == own.getName(); });
}

llvm::Error convertThroughMatrix(xegpu::ConvertLayoutOp op, PatternRewriter &rewriter) {
  if (bytesOf(vectorOf(op)) > sharedMemoryBytes / 2)
    return makeError("its {0} bytes would take more than half of shared local memory",
                     bytesOf(vectorOf(op)));
  llvm::Expected<Value> memory = sharedMatrix(rewriter, op, "subgroup_exchange", shapeOf(op));
  if (!memory)
    return memory.takeError();
  auto matrix = cast<TypedValue<xegpu::MemDescType>>(*memory);
  if (mayBeInUse(op, matrix.getDefiningOp()->getOperand(0)))
    gpu::BarrierOp::create(rewriter, op.getLoc());
  xegpu::StoreMatrixOp::create(rewriter, op.getLoc(), op.getSource(), matrix, matrixStart(rewriter),
                               op.getInputLayout());
  gpu::BarrierOp::create(rewriter, op.getLoc());
  rewriter.replaceOpWithNewOp<xegpu::LoadMatrixOp>(op, vectorOf(op), matrix, matrixStart(rewriter),
                                                   op.getTargetLayout());
  return llvm::Error::success();
}

/// Each element's place in row-major order, less `first`, and whether that is below `count`.
std::pair<Value, Value> placesWithin(ImplicitLocOpBuilder &builder, Extents shape, int64_t first,
                                     int64_t count) {
  auto splat = [&](Extents extents, int64_t value) -> Value {
    return arith::ConstantOp::create(
        builder,
        DenseIntElementsAttr::get(VectorType::get(extents, builder.getIndexType()), value));
  };
  Value places = splat(shape, -first);
  for (auto [dim, extent, stride] : llvm::enumerate(shape, computeStrides(shape))) {
    if (extent == 1)
      continue;
    Dims line(shape.size(), 1);
    line[dim] = extent;
    Value steps = arith::MulIOp::create(
        builder, vector::StepOp::create(builder, VectorType::get(extent, builder.getIndexType())),
        splat(extent, stride));
    steps = builder.createOrFold<vector::ShapeCastOp>(VectorType::get(line, builder.getIndexType()),
                                                      steps);
    places = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<vector::BroadcastOp>(places.getType(), steps), places);
  }
  if (count == llvm::product_of(shape))
    return {places, arith::ConstantOp::create(
                        builder, DenseIntElementsAttr::get(
                                     VectorType::get(shape, builder.getI1Type()), true))};
  return {places,
          arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, places, splat(shape, count))};
}

/// For what no matrix holds. A value that is too big goes through one stretch after another.
llvm::Error convertByScatter(xegpu::ConvertLayoutOp op, PatternRewriter &rewriter) {
  constexpr int64_t stretchBytes = sharedMemoryBytes / 2;
  VectorType type = vectorOf(op);
  const bool isMask = type.getElementType().isInteger(1);
  VectorType stored = isMask ? type.clone(rewriter.getI8Type()) : type;
  if (elementBits(stored) < 8)
    return makeError("its elements have {0} bits, less than a byte", elementBits(stored));
  const int64_t count = std::min(type.getNumElements(), stretchBytes * 8 / elementBits(stored));
  llvm::Expected<Value> buffer =
      sharedBuffer(rewriter, op, "subgroup_exchange", stored.getElementType(), count);
  if (!buffer)
    return buffer.takeError();

  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value source =
      isMask ? arith::ExtUIOp::create(builder, stored, op.getSource()) : Value(op.getSource());
  Value result;
  for (int64_t first = 0; first < type.getNumElements(); first += count) {
    if (first > 0 || mayBeInUse(op, *buffer))
      gpu::BarrierOp::create(builder);
    // Each side computes the places for itself, in its own layout.
    auto [to, stores] = placesWithin(builder, type.getShape(), first, count);
    xegpu::StoreScatterOp::create(builder, TypeRange(), ValueRange{source, *buffer, to, stores})
        .setLayoutAttr(op.getInputLayout());
    gpu::BarrierOp::create(builder);
    auto [from, loads] = placesWithin(builder, type.getShape(), first, count);
    auto gather =
        xegpu::LoadGatherOp::create(builder, TypeRange{stored}, ValueRange{*buffer, from, loads});
    gather.setLayoutAttr(op.getTargetLayout());
    Value part = gather;
    result = result ? arith::SelectOp::create(builder, loads, part, result) : part;
  }
  rewriter.replaceOp(op, isMask ? arith::TruncIOp::create(builder, type, result) : result);
  return llvm::Error::success();
}

/// Declines where only some subgroups would reach the barriers of `Convert`.
template <llvm::Error (*Convert)(xegpu::ConvertLayoutOp, PatternRewriter &)>
llvm::Error withBarriers(xegpu::ConvertLayoutOp op, PatternRewriter &rewriter) {
  for (Operation *parent = op->getParentOp(); parent; parent = parent->getParentOp())
    if (parent->hasAttr("sg_id_range"))
      return makeError("it needs a barrier, and only the subgroups of an sg_id_range get here");
  return Convert(op, rewriter);
}

llvm::Error keepOwners(xegpu::ConvertLayoutOp op, PatternRewriter &rewriter) {
  if (!differenceOf(op, Kind::Subgroup).none())
    return makeError("its subgroups get other blocks than they have");
  rewriter.replaceOp(op, op.getSource());
  return llvm::Error::success();
}

/// The smallest box that holds whole instruction tiles of both layouts.
Dims pieceOf(xegpu::ConvertLayoutOp op) {
  const Extents shape = shapeOf(op);
  Dims piece = Slot{op, 0}.written().tileShape(shape);
  for (auto [size, other, extent] :
       llvm::zip_equal(piece, Slot{op, 1}.written().tileShape(shape), shape))
    size = extent % std::lcm(size, other) == 0 ? std::lcm(size, other) : extent;
  return piece;
}

/// Each subgroup has rows of its own, just enough for whole tiles of both layouts, so there is no
/// barrier. It passes the value through them piece by piece.
llvm::Error convertAcrossLanes(xegpu::ConvertLayoutOp op, PatternRewriter &rewriter) {
  const Tiling from = Slot{op, 0}.written(), to = Slot{op, 1}.written();
  const Extents shape = shapeOf(op);
  const Dims piece = pieceOf(op);
  int64_t subgroups = mostSubgroups;
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (auto threads = kernel ? kernel.getKnownBlockSize() : std::nullopt)
    subgroups = llvm::divideCeil(llvm::product_of(*threads), 16);
  Dims all = endingIn(std::max<size_t>(2, piece.size()), piece);
  const int64_t rows = std::exchange(all[0], all[0] * subgroups);
  llvm::Expected<Value> matrix = sharedMatrix(rewriter, op, "lane_exchange", all);
  if (!matrix)
    return matrix.takeError();

  const Location location = op.getLoc();
  Value firstRow = arith::MulIOp::create(
      rewriter, location, gpu::SubgroupIdOp::create(rewriter, location, IntegerAttr()),
      arith::ConstantIndexOp::create(rewriter, location, rows));
  const TileMover mover{rewriter, location, *matrix, {firstRow, rewriter.getIndexAttr(0)}};
  Value result;
  for (SmallVector<int64_t> corner : StaticTileOffsetRange(shape, piece)) {
    mover.store(op.getSource(), from, corner, piece);
    result = mover.load(vectorOf(op), result, to, corner, piece);
  }
  rewriter.replaceOp(op, result);
  return llvm::Error::success();
}

struct LowerConversions : TilePass<LowerConversions, gpu::GPUDialect> {
  static constexpr StringLiteral argument = "tile-xegpu-lower-conversions";
  static constexpr StringLiteral description =
      "Passes each xegpu.convert_layout that moves data through shared local memory. MLIR 22 fails "
      "on a conversion across subgroups, and erases one across lanes.";

  Option<Kind> level{*this, "level", llvm::cl::desc("The owners between which data moves"),
                     llvm::cl::init(Kind::Subgroup),
                     llvm::cl::values(clEnumValN(Kind::Subgroup, "subgroup", "At workgroup level"),
                                      clEnumValN(Kind::Lane, "lane", "At subgroup level"))};

  llvm::Error apply() {
    using Convert = xegpu::ConvertLayoutOp;
    Refusals refusals;
    Rewrites rewrites(getOperation());
    if (level == Kind::Subgroup)
      rewrites.add<Convert>("ConvertSplat", convertSplat, needsLoweringAtWorkgroup)
          .add<Convert>("KeepOwners", keepOwners, needsLoweringAtWorkgroup)
          .add<Convert>("ConvertThroughMatrix", withBarriers<convertThroughMatrix>,
                        needsLoweringAtWorkgroup)
          .add<Convert>("ConvertByScatter", refusals.watching(withBarriers<convertByScatter>),
                        needsLoweringAtWorkgroup);
    else
      // What is declined here is left to the shuffles of tile-xegpu-distribute-lanes.
      rewrites.add<Convert>("ConvertAcrossLanes", convertAcrossLanes, crossesLanes);
    return refusals.after(rewrites.apply());
  }
};

PassRegistration<LowerConversions> registration;

} // namespace
} // namespace tilescope::xe
