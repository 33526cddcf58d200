// The passes that take a kernel down a level where MLIR's own cannot.
#include "passes/common/Search.h"
#include "passes/common/TilePass.h"
#include "passes/xegpu/LayoutMismatch.h"
#include "passes/xegpu/distribute/LaneDistributor.h"
#include "passes/xegpu/distribute/Splitter.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

/// Whether `xegpu-wg-to-sg-distribute` or `xegpu-blocking` is to be trusted with this value. Both
/// crash on slices. The first makes one piece of a constant however many rounds there are, and the
/// second drops a tile's leading ones and then cuts by a tile of the wrong rank.
bool stockCanCut(Value value, Kind kind) {
  Extents shape = shapeOf(value);
  Tiling tiling = writtenLayout(value).fittedTo(shape);
  if (tiling.empty())
    return shape.empty() || isa<BlockArgument>(value);
  if (!tiling.sliced.empty() || tiling.rank() != 2 || shape.size() != 2)
    return false;
  if (kind == Kind::Inst)
    return tiling.tileShape(shape).front() > 1;
  if (!value.getDefiningOp<arith::ConstantOp>())
    return true;
  return tiling.has(kind) && tiling.sgLayout[0] * tiling.sgData[0] >= shape[0] &&
         tiling.sgLayout[1] * tiling.sgData[1] >= shape[1];
}

/// They take matrix products and elementwise arith and math ops on 2D blocks, in `scf.for` loops.
bool stockCanCut(FunctionOpInterface function, Kind kind) {
  auto canCut = [&](Operation *op) {
    SplatElementsAttr splat;
    if (llvm::none_of(op->getOperands(), isVector) && llvm::none_of(op->getResults(), isVector) &&
        !isa<xegpu::CreateNdDescOp>(op))
      return true;
    bool known =
        blockAccessOf(op) ||
        (OpTrait::hasElementwiseMappableTraits(op) &&
         isa<arith::ArithDialect, math::MathDialect>(op->getDialect())) ||
        isa<xegpu::DpasOp, xegpu::CreateNdDescOp, scf::ForOp, scf::YieldOp>(op) ||
        matchPattern(op, m_Constant(&splat)) ||
        (isa<vector::TransposeOp>(op) && op->getOperand(0).getDefiningOp<xegpu::LoadNdOp>() &&
         op->getOperand(0).hasOneUse());
    // What a loop carries takes its layout from the op that makes it, and a loop has none to give.
    bool carriesLoop =
        isa<scf::ForOp, scf::YieldOp>(op) && llvm::any_of(op->getOperands(), [](Value value) {
          return isVector(value) && !carriedWith(value).values.empty();
        });
    return known && !carriesLoop && !isa<arith::SelectOp>(op) &&
           llvm::all_of(op->getResults(), [&](Value value) { return stockCanCut(value, kind); });
  };
  return !anyOp(function, std::not_fn(canCut));
}

/// The layouts of one kind, unless something in them cannot be lowered, which it then reports.
std::optional<Propagation> soundLayouts(FunctionOpInterface function, Kind kind) {
  llvm::Expected<Propagation> layouts = propagate(function, kind, {.keepWritten = true});
  if (!layouts) {
    emitError(function.getLoc(), llvm::toString(layouts.takeError()));
    return std::nullopt;
  }
  for (const LayoutMismatch &mismatch : findMismatches(function, *layouts)) {
    using Cause = LayoutMismatch::Cause;
    // Between lanes a shuffle takes a value wherever it is wanted.
    bool shuffled =
        kind == Kind::Lane && llvm::is_contained({Cause::Use, Cause::Reshape}, mismatch.cause);
    if (mismatch.cause == Cause::Rule || mismatch.cause == Cause::Misfit ||
        (mismatch.weight == LayoutMismatch::Weight::Conflict && !shuffled)) {
      emitError(mismatch.op->getLoc(), mismatch.message);
      return std::nullopt;
    }
  }
  return std::move(*layouts);
}

struct SplitPass : TilePass<SplitPass, gpu::GPUDialect, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-split";
  static constexpr const char *description =
      "Cuts a kernel's vectors into subgroup blocks or instruction tiles, unless MLIR's own pass "
      "for that can. Those fail or crash on most kernels with reductions, slices, gathers or "
      "scf.while.";

  Option<Kind> kind{
      *this, "layout-kind", llvm::cl::desc("What to cut by"), llvm::cl::init(Kind::Subgroup),
      llvm::cl::values(clEnumValN(Kind::Subgroup, "subgroup", "Into subgroups' blocks"),
                       clEnumValN(Kind::Inst, "inst", "Into instruction tiles"))};
  Option<bool> always{*this, "always", llvm::cl::desc("Take the kernels that MLIR can cut, too")};

  void apply() {
    IRRewriter rewriter(&getContext());
    for (FunctionOpInterface function : xegpuFunctions(getOperation())) {
      if (levelOf(function) != (kind == Kind::Subgroup ? Level::Workgroup : Level::Subgroup) ||
          !needsLayouts(function, kind))
        continue;
      std::optional<Propagation> layouts = soundLayouts(function, kind);
      if (layouts && !always && stockCanCut(function, kind))
        continue;
      if (!layouts || failed(Splitter(rewriter, *layouts).split(function)))
        signalPassFailure();
    }
  }
};

struct DistributeLanesPass : TilePass<DistributeLanesPass, gpu::GPUDialect, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-distribute-lanes";
  static constexpr const char *description =
      "Gives each lane its part of every vector, and shuffles what it needs from other lanes. "
      "xegpu-subgroup-distribute leaves conversions and many other ops undistributed in silence.";

  void apply() {
    IRRewriter rewriter(&getContext());
    for (FunctionOpInterface function : xegpuFunctions(getOperation())) {
      if (levelOf(function) != Level::Subgroup)
        continue;
      std::optional<Propagation> layouts = soundLayouts(function, Kind::Lane);
      if (!layouts || failed(distributeToLanes(rewriter, function, *layouts)))
        signalPassFailure();
    }
  }
};

llvm::Error blockWhereNeeded(Operation *root) {
  auto hasTiles = [](Operation *op) {
    return isa<xegpu::AnchorLayoutInterface>(op) && Slot::mainOf(op).written().has(Kind::Inst);
  };
  for (FunctionOpInterface function : xegpuFunctions(root))
    if (anyOp(function, hasTiles))
      if (llvm::Error error = runStockPasses(function, "xegpu-blocking"))
        return error;
  return llvm::Error::success();
}

PlainPass<gpu::GPUDialect, xegpu::XeGPUDialect> blockingRegistration(
    "tile-xegpu-blocking",
    "Runs xegpu-blocking on the kernels that have instruction tiles left to cut. On the others it "
    "can crash in MLIR 23.",
    blockWhereNeeded);
PassRegistration<SplitPass> splitRegistration;
PassRegistration<DistributeLanesPass> lanesRegistration;

} // namespace
} // namespace tilescope::xe
