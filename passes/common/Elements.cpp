#include "passes/common/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {

bool isExtension(Operation *op) {
  return isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op);
}

Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

Value extendTo(OpBuilder &builder, Location loc, Value value, Type type, bool isUnsigned) {
  if (getElementTypeOrSelf(value) == type)
    return value;
  Type wide = withElement(value.getType(), type);
  if (isa<FloatType>(type))
    return arith::ExtFOp::create(builder, loc, wide, value);
  if (isUnsigned)
    return arith::ExtUIOp::create(builder, loc, wide, value);
  return arith::ExtSIOp::create(builder, loc, wide, value);
}

Value extendLike(OpBuilder &builder, Operation *extension, Value value) {
  if (!extension)
    return value;
  Type wide = getElementTypeOrSelf(extension->getResult(0));
  return extendTo(builder, extension->getLoc(), value, wide, isa<arith::ExtUIOp>(extension));
}

bool fillsVectors(Type type) {
  return type.isIntOrFloat() &&
         llvm::is_contained({8u, 16u, 32u, 64u}, type.getIntOrFloatBitWidth());
}

int64_t vnniFactor(Type type) {
  if (type.isBF16() || type.isF16() || type.isInteger(16))
    return 2;
  return type.isInteger(8) ? 4 : 1;
}

bool sumsInWords(Type lhs, Type rhs, Type sum) {
  return lhs == rhs && vnniFactor(lhs) > 1 && (lhs.isInteger() ? sum.isInteger(32) : sum.isF32());
}

} // namespace tilescope
