#include "passes/pack/MergeLoops.h"

#include "passes/common/Contraction.h"
#include "passes/common/TilePass.h"
#include "passes/pack/Elementwise.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Each lists the loops, or the dimensions, that become one.
using Runs = SmallVector<ReassociationIndices>;

/// The dimensions of an operand that become one. Only the first of each run leads a group.
Runs groupsOf(AffineMap map, const llvm::SmallBitVector &leaders) {
  Runs groups;
  for (auto [dim, loop] : llvm::enumerate(loopsIn(map))) {
    if (leaders[loop])
      groups.emplace_back();
    groups.back().push_back(dim);
  }
  return groups;
}

SmallVector<OpFoldResult> mergedSizes(OpBuilder &builder, Location loc, Value tensor,
                                      const Runs &groups) {
  SmallVector<OpFoldResult> sizes = sizesOf(builder, loc, tensor);
  AffineExpr product = builder.getAffineSymbolExpr(0) * builder.getAffineSymbolExpr(1);
  return llvm::map_to_vector(groups, [&](const ReassociationIndices &group) {
    OpFoldResult size = sizes[group.front()];
    for (int64_t dim : llvm::drop_begin(group))
      size = affine::makeComposedFoldedAffineApply(builder, loc, product, {size, sizes[dim]});
    return size;
  });
}

/// `value` with its groups collapsed, and with no reshape where it can be made in that shape.
Value collapsed(OpBuilder &builder, Location loc, Value value, const Runs &groups) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || type.getRank() == std::ssize(groups))
    return value;
  auto fill = value.getDefiningOp<linalg::FillOp>();
  if (fill || value.getDefiningOp<tensor::EmptyOp>()) {
    Value empty = tensor::EmptyOp::create(builder, loc, mergedSizes(builder, loc, value, groups),
                                          type.getElementType());
    return fill ? linalg::FillOp::create(builder, fill.getLoc(), fill.getInputs(), empty)
                      .getResult(0)
                : empty;
  }
  RankedTensorType wanted = tensor::CollapseShapeOp::inferCollapsedType(type, groups);
  for (Value source = value; auto expand = source.getDefiningOp<tensor::ExpandShapeOp>();) {
    source = expand.getSrc();
    if (source.getType() == wanted && wanted.hasStaticShape())
      return source;
  }
  return builder.createOrFold<tensor::CollapseShapeOp>(loc, value, groups);
}

/// Replaces `op`, and returns the result in its former shape.
Value merge(RewriterBase &rewriter, linalg::LinalgOp op, const Runs &runs) {
  llvm::SmallBitVector leaders(op.getNumLoops(), true);
  for (const ReassociationIndices &run : runs)
    for (int64_t loop : llvm::drop_begin(run))
      leaders.reset(loop);
  auto kept = llvm::to_vector(leaders.set_bits());
  auto iterators =
      llvm::map_to_vector(kept, [&](unsigned loop) { return op.getIteratorTypesArray()[loop]; });

  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  for (auto [operand, map] : llvm::zip(op->getOperands(), op.getIndexingMapsArray())) {
    operands.push_back(collapsed(rewriter, loc, operand, groupsOf(map, leaders)));
    auto loops = llvm::filter_to_vector(loopsIn(map), [&](unsigned loop) { return leaders[loop]; });
    maps.push_back(mapOnto(kept, loops, op.getContext()));
  }
  Value result =
      cloneAsGeneric(rewriter, op, ArrayRef(operands).drop_back(), operands.back(), maps, iterators)
          .getResult(0);
  Value init = op.getDpsInits()[0];
  if (result.getType() != init.getType())
    result = tensor::ExpandShapeOp::create(rewriter, loc, init.getType(), result,
                                           groupsOf(op.getIndexingMapsArray().back(), leaders),
                                           sizesOf(rewriter, loc, init));
  replaceAndPrune(rewriter, op, result);
  return result;
}

} // namespace

void mergeLoops(RewriterBase &rewriter, linalg::GenericOp op, ArrayRef<unsigned> order) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Runs runs;
  for (auto [place, loop] : llvm::enumerate(order)) {
    bool joins = place > 0 && linalg::areDimSequencesPreserved(
                                  maps, ReassociationIndices{order[place - 1], loop});
    if (!joins)
      runs.emplace_back();
    runs.back().push_back(loop);
  }

  Value result = merge(rewriter, op, runs);
  while (auto expand = result.getDefiningOp<tensor::ExpandShapeOp>()) {
    linalg::LinalgOp user = fusibleUserOf(result);
    Runs groups = expand.getReassociationIndices();
    if (!user || !linalg::areDimSequencesPreserved(user.getIndexingMapsArray(), groups))
      break;
    result = merge(rewriter, user, groups);
  }
}

} // namespace tilescope
