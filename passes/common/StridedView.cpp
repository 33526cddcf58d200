#include "passes/common/StridedView.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;

namespace tilescope {

Value stridedView(OpBuilder &builder, Location loc, MemRefType type, Value base,
                  OpFoldResult offset, SmallVector<OpFoldResult> sizes,
                  SmallVector<OpFoldResult> strides) {
  // The cast must state as a constant whatever its type does, and nothing else.
  auto asInType = [&](int64_t stated, OpFoldResult computed) -> OpFoldResult {
    if (ShapedType::isDynamic(stated))
      return getValueOrCreateConstantIndexOp(builder, loc, computed);
    return builder.getIndexAttr(stated);
  };
  auto [typeStrides, typeOffset] = type.getStridesAndOffset();
  for (int64_t dim : llvm::seq(type.getRank())) {
    sizes[dim] = asInType(type.getDimSize(dim), sizes[dim]);
    strides[dim] = asInType(typeStrides[dim], strides[dim]);
  }
  return memref::ReinterpretCastOp::create(builder, loc, type, base, asInType(typeOffset, offset),
                                           sizes, strides);
}

} // namespace tilescope
