// The stock pass is left to distribute an access's value, and the access itself is redone after
// it. Its matrix, offsets and layout pass through unharmed in a cast, which is uniform code.
#include "passes/xegpu/lower/LaneMatrices.h"

#include "passes/xegpu/Anchors.h"
#include "passes/xegpu/Ownership.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr StringLiteral layoutName = "tile.matrix_layout", shapeName = "tile.matrix_tile";

template <class Access>
void setAside(RewriterBase &rewriter, Access op) {
  const Extents shape = op.getDataShape();
  const Tiling tiling = Slot{op}.written().only(Kind::Lane).fittedTo(shape);
  if (tiling.empty() || op.getSubgroupBlockIoAttr())
    return;
  rewriter.setInsertionPoint(op);
  SmallVector<Value> kept{op.getMemDesc()};
  kept.append(getValueOrCreateConstantIndexOp(rewriter, op.getLoc(), op.getMixedOffsets()));
  auto note =
      UnrealizedConversionCastOp::create(rewriter, op.getLoc(), op.getMemDesc().getType(), kept);
  note->setAttr(layoutName, tiling.attribute(op.getContext()));
  note->setAttr(shapeName, rewriter.getDenseI64ArrayAttr(shape));

  // A plain layout that gives a lane as many elements. Lanes beyond the shape share.
  Dims lanes = tiling.visible(tiling.laneLayout), data = tiling.visible(tiling.laneData);
  for (auto [count, each, extent] : llvm::zip_equal(lanes, data, shape))
    count = std::min(count, extent / each);
  rewriter.modifyOpInPlace(op, [&] {
    op.getMemDescMutable().assign(note.getResult(0));
    op.setLayoutAttr(Tiling::lanes(lanes, data).attribute(op.getContext()));
  });
}

/// The places in the matrix of the running lane's elements, in the order in which it holds them.
std::vector<SmallVector<OpFoldResult>> placesOfLane(RewriterBase &rewriter,
                                                    UnrealizedConversionCastOp note, Extents held) {
  const Location location = note.getLoc();
  const Tiling tiling = Tiling::of(note->getAttr(layoutName));
  const Extents shape = note->getAttrOfType<DenseI64ArrayAttr>(shapeName).asArrayRef();
  auto number = [&](int64_t n) { return arith::ConstantIndexOp::create(rewriter, location, n); };
  auto plus = [&](Value a, Value b) {
    return rewriter.createOrFold<arith::AddIOp>(location, a, b);
  };

  SmallVector<Value> coordinates(tiling.parentRank());
  Value rest = gpu::LaneIdOp::create(rewriter, location, IntegerAttr());
  for (int64_t dim : tiling.effectiveOrder()) {
    coordinates[dim] =
        rewriter.createOrFold<arith::RemUIOp>(location, rest, number(tiling.laneLayout[dim]));
    rest = rewriter.createOrFold<arith::DivUIOp>(location, rest, number(tiling.laneLayout[dim]));
  }
  const Dims dims = tiling.visibleDims();
  SmallVector<Value> first = note.getInputs().drop_front();
  const size_t leading = first.size() - dims.size();
  for (auto [i, dim] : llvm::enumerate(dims)) {
    Value start = rewriter.createOrFold<arith::MulIOp>(location, coordinates[dim],
                                                       number(tiling.laneData[dim]));
    if (tiling.laneLayout[dim] * tiling.laneData[dim] > shape[i])
      start = arith::RemUIOp::create(rewriter, location, start, number(shape[i]));
    first[leading + i] = plus(first[leading + i], start);
  }

  std::vector<SmallVector<OpFoldResult>> places;
  for (SmallVector<int64_t> index : StaticTileOffsetRange(held, Dims(held.size(), 1))) {
    SmallVector<OpFoldResult> &place = places.emplace_back(first.begin(), first.end());
    for (auto [i, dim] : llvm::enumerate(dims)) {
      const int64_t data = tiling.laneData[dim], round = index[i] / data;
      place[leading + i] =
          plus(first[leading + i], number(round * tiling.laneLayout[dim] * data + index[i] % data));
    }
  }
  return places;
}

/// Lanes read what other lanes wrote, so a load must not pass a store, nor a store a load.
void fenceBefore(RewriterBase &rewriter, Operation *access) {
  Operation *op = access->getPrevNode();
  while (op && op->getNumRegions() == 0 &&
         !isa<gpu::BarrierOp, xegpu::LoadMatrixOp, xegpu::StoreMatrixOp>(op))
    op = op->getPrevNode();
  if (!op || !(isa<gpu::BarrierOp>(op) || op->getName() == access->getName()))
    xegpu::FenceOp::create(rewriter, access->getLoc(), xegpu::MemorySpace::SLM,
                           xegpu::FenceScope::Workgroup);
}

template <class Access>
void redo(RewriterBase &rewriter, Access op) {
  auto note = op.getMemDesc().template getDefiningOp<UnrealizedConversionCastOp>();
  if (!note || !note->hasAttr(layoutName) || op.getLayoutAttr())
    return;
  const Location location = note.getLoc();
  auto matrix = cast<TypedValue<xegpu::MemDescType>>(note.getInputs().front());
  rewriter.setInsertionPoint(op);
  fenceBefore(rewriter, op);
  const auto places = placesOfLane(rewriter, note, op.getDataShape());
  if constexpr (std::is_same_v<Access, xegpu::LoadMatrixOp>) {
    auto elements = llvm::map_to_vector(places, [&](ArrayRef<OpFoldResult> place) -> Value {
      return Access::create(rewriter, location, matrix.getType().getElementType(), matrix, place,
                            nullptr);
    });
    rewriter.replaceOp(op,
                       vector::FromElementsOp::create(rewriter, location, op.getType(), elements));
  } else {
    const SmallVector<int64_t> strides = computeStrides(op.getDataShape());
    for (auto [i, place] : llvm::enumerate(places)) {
      Value element =
          vector::ExtractOp::create(rewriter, location, op.getData(), delinearize(i, strides));
      Access::create(rewriter, location, element, matrix, place, nullptr);
    }
    rewriter.eraseOp(op);
  }
}

template <class Visit>
void forEachAccess(Operation *root, Visit visit) {
  root->walk([&](Operation *op) {
    if (auto load = dyn_cast<xegpu::LoadMatrixOp>(op))
      visit(load);
    else if (auto store = dyn_cast<xegpu::StoreMatrixOp>(op))
      visit(store);
  });
}

} // namespace

LogicalResult distributeWithMatrices(RewriterBase &rewriter, Operation *root,
                                     function_ref<LogicalResult()> distribute) {
  root->walk([&](xegpu::ConvertLayoutOp op) {
    if (compare(Kind::Lane, Slot{op, 0}.written(), Slot{op, 1}.written(), shapeOf(op))
            .owners.changed == 0)
      rewriter.replaceOp(op, op.getSource());
  });
  forEachAccess(root, [&](auto op) { setAside(rewriter, op); });
  if (failed(distribute()))
    return failure();
  forEachAccess(root, [&](auto op) { redo(rewriter, op); });
  root->walk([&](UnrealizedConversionCastOp note) {
    if (note->hasAttr(layoutName))
      rewriter.replaceOp(note, note.getInputs().front());
  });
  return success();
}

} // namespace tilescope::xe
