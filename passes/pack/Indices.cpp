#include "passes/pack/Indices.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope {

OpFoldResult IndexBuilder::add(OpFoldResult base, OpFoldResult index, int64_t stride) const {
  AffineExpr sum = builder.getAffineDimExpr(0) + builder.getAffineDimExpr(1) * stride;
  return affine::makeComposedFoldedAffineApply(builder, loc, sum, {base, index});
}

OpFoldResult IndexBuilder::quotient(OpFoldResult size, int64_t divisor) const {
  return affine::makeComposedFoldedAffineApply(
      builder, loc, builder.getAffineDimExpr(0).floorDiv(divisor), {size});
}

OpFoldResult IndexBuilder::roundDown(OpFoldResult size, int64_t multiple) const {
  return add(constant(0), quotient(size, multiple), multiple);
}

OpFoldResult IndexBuilder::share(OpFoldResult size, int64_t parts, int64_t multiple) const {
  AffineExpr rounded = builder.getAffineDimExpr(0).ceilDiv(parts * multiple) * multiple;
  auto map = AffineMap::get(1, 0, {rounded, builder.getAffineConstantExpr(multiple)},
                            builder.getContext());
  return affine::makeComposedFoldedAffineMax(builder, loc, map, {size});
}

OpFoldResult IndexBuilder::clamp(OpFoldResult size, OpFoldResult offset, OpFoldResult total) const {
  AffineExpr wanted, start, end;
  bindDims(builder.getContext(), wanted, start, end);
  auto map = AffineMap::get(3, 0, {wanted, end - start}, builder.getContext());
  return affine::makeComposedFoldedAffineMin(builder, loc, map, {size, offset, total});
}

Value IndexBuilder::value(OpFoldResult index) const {
  return getValueOrCreateConstantIndexOp(builder, loc, index);
}

SmallVector<Value> IndexBuilder::values(ArrayRef<OpFoldResult> indices) const {
  return getValueOrCreateConstantIndexOp(builder, loc, indices);
}

SmallVector<Value> IndexBuilder::loop(OpFoldResult begin, OpFoldResult end, int64_t step,
                                      ValueRange inits, Body body) const {
  std::optional<int64_t> first = getConstantIntValue(begin), last = getConstantIntValue(end);
  if (first && last && *last - *first <= step)
    return *last <= *first ? SmallVector<Value>(inits) : body(begin, inits);
  SmallVector<Value> bounds = values({begin, end, constant(step)});
  auto loop = scf::ForOp::create(builder, loc, bounds[0], bounds[1], bounds[2], inits);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(builder, loc, body(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}

SmallVector<Value> IndexBuilder::nest(ArrayRef<Level> levels, ValueRange inits, NestBody body,
                                      const Indices &outer) const {
  if (levels.empty())
    return body(outer, inits);
  return loop(constant(0), levels.front().end, levels.front().step, inits,
              [&](OpFoldResult index, ValueRange carried) {
                Indices indices = outer;
                indices.push_back(index);
                return nest(levels.drop_front(), carried, body, indices);
              });
}

} // namespace tilescope
