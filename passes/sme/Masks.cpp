#include "passes/sme/Masks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/Utils/VectorUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::sme {

bool isBoxMask(Value mask) {
  return !mask ||
         isa_and_nonnull<vector::CreateMaskOp, vector::ConstantMaskOp>(mask.getDefiningOp()) ||
         matchPattern(mask, m_Zero()) || matchPattern(mask, m_One());
}

Value lengthOf(OpBuilder &builder, Location loc, VectorType type, int64_t dimension) {
  Value size = arith::ConstantIndexOp::create(builder, loc, type.getDimSize(dimension));
  if (!type.getScalableDims()[dimension])
    return size;
  return arith::MulIOp::create(builder, loc, vector::VectorScaleOp::create(builder, loc), size);
}

SmallVector<Value> boxBounds(OpBuilder &builder, Location loc, Value mask, VectorType type) {
  Operation *maker = mask ? mask.getDefiningOp() : nullptr;
  if (isa_and_nonnull<vector::CreateMaskOp>(maker))
    return maker->getOperands();
  SmallVector<int64_t> sizes(type.getShape());
  if (auto constant = dyn_cast_or_null<vector::ConstantMaskOp>(maker))
    sizes = llvm::to_vector(constant.getMaskDimSizes());
  else if (mask && matchPattern(mask, m_Zero()))
    sizes.assign(sizes.size(), 0);
  SmallVector<Value> bounds;
  for (auto [dimension, size] : llvm::enumerate(sizes))
    bounds.push_back(size == type.getDimSize(dimension)
                         ? lengthOf(builder, loc, type, dimension)
                         : arith::ConstantIndexOp::create(builder, loc, size));
  return bounds;
}

SmallVector<Value> accessedBounds(OpBuilder &builder, VectorTransferOpInterface transfer,
                                  Value mask) {
  Location loc = transfer.getLoc();
  AffineMap map = transfer.getPermutationMap();
  SmallVector<Value> bounds =
      boxBounds(builder, loc, mask, vector::inferTransferOpMaskType(transfer.getVectorType(), map));
  Value *bound = bounds.begin();
  for (auto [dimension, start] : llvm::enumerate(transfer.getIndices())) {
    std::optional<unsigned> axis = map.getResultPosition(builder.getAffineDimExpr(dimension));
    if (!axis)
      continue;
    if (!transfer.isDimInBounds(*axis)) {
      Value size = vector::createOrFoldDimOp(builder, loc, transfer.getBase(), dimension);
      *bound = arith::MinSIOp::create(builder, loc, *bound,
                                      builder.createOrFold<arith::SubIOp>(loc, size, start));
    }
    ++bound;
  }
  return bounds;
}

Value createBox(OpBuilder &builder, Location loc, VectorType type, ValueRange bounds,
                Value condition) {
  SmallVector<Value> sizes = bounds;
  if (condition)
    for (Value &size : sizes)
      size = builder.createOrFold<arith::SelectOp>(loc, condition, size,
                                                   arith::ConstantIndexOp::create(builder, loc, 0));
  return vector::CreateMaskOp::create(builder, loc, type.clone(builder.getI1Type()), sizes);
}

Value isBelow(OpBuilder &builder, Location loc, Value index, Value bound) {
  return builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::slt, index, bound);
}

} // namespace tilescope::sme
