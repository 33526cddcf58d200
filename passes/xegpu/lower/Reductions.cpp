// MLIR 22 distributes a reduction only where each subgroup holds whole rows to reduce.
#include "passes/cpu/TilePass.h"
#include "passes/xegpu/Anchors.h"
#include "passes/xegpu/lower/Refusals.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

/// The source's layout, which is the parent of the result's.
Tiling sourceLayout(vector::MultiDimReductionOp op) {
  Tiling tiling = writtenLayout(op.getResult());
  if (tiling.sliced.empty())
    return writtenLayout(op.getSource()).fittedTo(shapeOf(op.getSource()));
  tiling.sliced.clear();
  return tiling.fittedTo(shapeOf(op.getSource()));
}

bool spansSubgroups(vector::MultiDimReductionOp op) {
  const Tiling tiling = sourceLayout(op);
  const Extents shape = shapeOf(op.getSource());
  return tiling.has(Kind::Subgroup) && tiling.parentRank() == shape.size() &&
         llvm::any_of(op.getReductionDims(), [&](int64_t dim) {
           return tiling.sgLayout[dim] != 1 || tiling.sgData[dim] != shape[dim];
         });
}

/// The layout in which all subgroups lie along the dimension that is kept. They get thinner
/// blocks, as far as instruction tiles allow, so that they do not repeat each other's work.
Tiling withWholeRows(const Tiling &tiling, Extents shape, int64_t reduced) {
  constexpr int64_t defaultTile = 16;
  const int64_t kept = 1 - reduced, subgroups = llvm::product_of(tiling.sgLayout);
  const int64_t tile = tiling.has(Kind::Inst) ? tiling.instData[kept] : defaultTile;
  Tiling result = tiling;
  result.sgLayout[reduced] = 1;
  result.sgData[reduced] = shape[reduced];
  result.sgLayout[kept] = subgroups;
  int64_t &block = result.sgData[kept];
  for (int64_t size = block; size >= tile && block * subgroups > shape[kept]; --size)
    if (size % tile == 0 && tiling.sgData[kept] % size == 0 && size * subgroups % shape[kept] == 0)
      block = size;
  return result;
}

llvm::Error regroup(vector::MultiDimReductionOp op, PatternRewriter &rewriter) {
  const Extents shape = shapeOf(op.getSource()), dims = op.getReductionDims();
  if (shape.size() != 2 || dims.size() != 1)
    return makeError(
        "it reduces {0} of {1} dimensions; across subgroups only 1 of 2 can be reduced",
        dims.size(), shape.size());
  const Tiling spread = sourceLayout(op), whole = withWholeRows(spread, shape, dims[0]);
  if (std::optional<std::string> misfit = whole.misfit(Kind::Subgroup, shape))
    return makeError("no layout gives each subgroup whole rows: {0}", *misfit);

  auto convert = [&](Value value, const Tiling &from, const Tiling &to) -> Value {
    return xegpu::ConvertLayoutOp::create(rewriter, op.getLoc(), value.getType(), value,
                                          from.attribute(op.getContext()),
                                          to.attribute(op.getContext()));
  };
  Value source = convert(op.getSource(), spread, whole);
  Value start = convert(op.getAcc(), spread.slice(dims), whole.slice(dims));
  auto local =
      vector::MultiDimReductionOp::create(rewriter, op.getLoc(), op.getKind(), source, start, dims);
  writeTemporary(rewriter, local->getResult(0), whole.slice(dims));
  rewriter.replaceOp(op, convert(local, whole.slice(dims), spread.slice(dims)));
  return llvm::Error::success();
}

struct LowerReductions : TilePass<LowerReductions> {
  static constexpr StringLiteral argument = "tile-xegpu-lower-reductions";
  static constexpr StringLiteral description =
      "Converts the source of a reduction across subgroups to a layout in which each subgroup has "
      "whole rows, and converts the result back. MLIR 22 reduces only within a subgroup.";

  llvm::Error apply() {
    Refusals refusals;
    Rewrites rewrites(getOperation());
    rewrites.add<vector::MultiDimReductionOp>("ReduceAcrossSubgroups", refusals.watching(regroup),
                                              spansSubgroups);
    return refusals.after(rewrites.apply());
  }
};

PassRegistration<LowerReductions> registration;

} // namespace
} // namespace tilescope::xe
