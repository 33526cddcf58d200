// A reduction across subgroups becomes two: each subgroup reduces what it holds, the partial
// results are shared by a conversion, and each subgroup reduces those. Only the partial results
// move.
#include "passes/common/TilePass.h"
#include "passes/common/VectorContraction.h"
#include "passes/xegpu/Anchors.h"
#include "passes/xegpu/lower/Refusals.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

/// A loop's argument has no layout written on it. The result's layout is then a slice of it.
Tiling sourceLayout(vector::MultiDimReductionOp op) {
  const Extents shape = shapeOf(op.getSource());
  Tiling tiling = writtenLayout(op.getSource());
  if (tiling.empty()) {
    tiling = writtenLayout(op.getResult());
    tiling.sliced.pop_back_n(std::min(tiling.sliced.size(), op.getReductionDims().size()));
  }
  if (tiling.rank() != shape.size())
    tiling = Tiling::of(xegpu::getDistributeLayoutAttr(op.getSource()));
  return tiling.only(Kind::Subgroup).fittedTo(shape);
}

/// How many subgroups hold different parts of a dimension.
int64_t ownersAlong(const Tiling &tiling, Extents shape, int64_t dim) {
  return std::min(tiling.visible(tiling.sgLayout)[dim], shape[dim] / tiling.blockShape(shape)[dim]);
}

bool spansSubgroups(vector::MultiDimReductionOp op) {
  const Tiling tiling = sourceLayout(op);
  const Extents shape = shapeOf(op.getSource());
  if (!tiling.has(Kind::Subgroup) || tiling.rank() != shape.size())
    return false;
  // The rounds of a single owner take this way too where no result's layout says how to cut them.
  if (!isVector(op.getResult()))
    return Extents(tiling.blockShape(shape)) != shape;
  return llvm::any_of(op.getReductionDims(),
                      [&](int64_t dim) { return ownersAlong(tiling, shape, dim) > 1; });
}

bool isAtWorkgroupLevel(vector::ReductionOp op) { return isAt(op, Level::Workgroup); }

void asMultiReduction(vector::ReductionOp op, PatternRewriter &rewriter) {
  Value start = op.getAcc();
  if (!start)
    start = arith::ConstantOp::create(
        rewriter, op.getLoc(), neutralElement(op.getKind(), op.getType(), rewriter, op.getLoc()));
  rewriter.replaceOpWithNewOp<vector::MultiDimReductionOp>(op, op.getKind(), op.getVector(), start,
                                                           Extents{0});
}

/// The source with each reduced dimension split into its rounds, its owners and an owner's block.
struct Split {
  Dims shape;
  Tiling tiling;
  /// The dimensions that lie within a subgroup, and are reduced first.
  Dims local;
  /// What is left then: the source's shape, with a reduced dimension as long as it has owners.
  Dims partialShape;
};

Split splitByOwner(const Tiling &tiling, Extents shape, Extents reduced) {
  Split split;
  Dims parentDims, data, groupEnds{0};
  auto addDimension = [&](int64_t parentDim, int64_t extent, int64_t block) {
    parentDims.push_back(parentDim);
    data.push_back(block);
    if (parentDim < 0)
      split.local.push_back(split.shape.size());
    else
      split.partialShape.push_back(extent);
    split.shape.push_back(extent);
  };
  for (int64_t parentDim = 0, dim = 0; parentDim < int64_t(tiling.parentRank()); ++parentDim) {
    const int64_t block = tiling.sgData[parentDim];
    if (llvm::is_contained(tiling.sliced, parentDim)) {
      parentDims.push_back(parentDim);
      data.push_back(block);
    } else if (llvm::is_contained(reduced, dim)) {
      const int64_t owners = ownersAlong(tiling, shape, dim), rounds = shape[dim] / owners / block;
      if (rounds > 1)
        addDimension(-1, rounds, 1);
      addDimension(parentDim, owners, 1);
      if (block > 1)
        addDimension(-1, block, block);
    } else {
      addDimension(parentDim, shape[dim], block);
    }
    dim += !llvm::is_contained(tiling.sliced, parentDim);
    groupEnds.push_back(data.size());
  }
  split.tiling = tiling.rearranged(parentDims);
  split.tiling.sgData = data;
  // The parts of a dimension stay together in the order, so that they can be joined again.
  split.tiling.order.clear();
  for (int64_t parentDim : tiling.effectiveOrder())
    llvm::append_range(split.tiling.order,
                       llvm::reverse(llvm::seq(groupEnds[parentDim], groupEnds[parentDim + 1])));
  return split;
}

llvm::Error reduceInTwoStages(vector::MultiDimReductionOp op, PatternRewriter &rewriter) {
  const Location location = op.getLoc();
  const Extents shape = shapeOf(op.getSource()), reduced = op.getReductionDims();
  const Tiling spread = sourceLayout(op);
  Type element = op.getSourceVectorType().getElementType();
  if (std::optional<std::string> misfit = spread.misfit(Kind::Subgroup, shape))
    return makeError("{0}", *misfit);
  if (element.isIndex() || shape.size() > 6)
    return makeError("xegpu.convert_layout takes no indices, and at most 6 dimensions");
  auto laidOut = [&](const Tiling &tiling, Operation *made) {
    if (isVector(made->getResult(0)))
      writeTemporary(rewriter, made->getResult(0), tiling);
    return made->getResult(0);
  };

  const Split split = splitByOwner(spread, shape, reduced);
  auto partialType = VectorType::get(split.partialShape, element);
  const Tiling partialLayout = split.tiling.slice(split.local);
  Value partial = op.getSource();
  if (!split.local.empty()) {
    Value cast = laidOut(
        split.tiling, vector::ShapeCastOp::create(rewriter, location,
                                                  VectorType::get(split.shape, element), partial));
    Value neutral =
        laidOut(partialLayout,
                arith::ConstantOp::create(
                    rewriter, location,
                    SplatElementsAttr::get(
                        partialType, neutralElement(op.getKind(), element, rewriter, location))));
    partial =
        laidOut(partialLayout, vector::MultiDimReductionOp::create(rewriter, location, op.getKind(),
                                                                   cast, neutral, split.local));
  }

  Tiling shared = spread;
  for (int64_t dim : reduced)
    shared.sgData[shared.visibleDims()[dim]] = split.partialShape[dim];
  partial = xegpu::ConvertLayoutOp::create(
      rewriter, location, partialType, partial,
      partialLayout.attributeFor(split.partialShape, op.getContext()),
      shared.attributeFor(split.partialShape, op.getContext()));
  rewriter.replaceOp(op, laidOut(shared.slice(reduced), vector::MultiDimReductionOp::create(
                                                            rewriter, location, op.getKind(),
                                                            partial, op.getAcc(), reduced)));
  return llvm::Error::success();
}

llvm::Error lowerReductions(Operation *root) {
  if (llvm::Error error =
          Rewrites(root)
              .add<vector::ReductionOp>("AsMultiReduction", asMultiReduction, isAtWorkgroupLevel)
              .apply())
    return error;
  Refusals refusals;
  Rewrites rewrites(root);
  rewrites.add<vector::MultiDimReductionOp>("ReduceAcrossSubgroups",
                                            refusals.watching(reduceInTwoStages), spansSubgroups);
  return refusals.after(rewrites.apply());
}

PlainPass lowerReductionsPass(
    "tile-xegpu-lower-reductions",
    "Splits a reduction across subgroups into one within each subgroup and one over their partial "
    "results, with a conversion between. MLIR 22 reduces only within a subgroup.",
    lowerReductions);

} // namespace
} // namespace tilescope::xe
