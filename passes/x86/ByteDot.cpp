#include "passes/x86/ByteDot.h"

#include "passes/common/Elements.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/X86Vector/X86VectorDialect.h"

using namespace mlir;

namespace tilescope {

Value addWordProducts(OpBuilder &builder, Location loc, Value sum, Value lhs, Value rhs) {
  Value left = extendTo(builder, loc, lhs, builder.getI32Type(), false);
  Value right = extendTo(builder, loc, rhs, builder.getI32Type(), false);
  Value products = arith::MulIOp::create(builder, loc, left, right);
  auto pairs = vector::DeinterleaveOp::create(builder, loc, products);
  Value added = arith::AddIOp::create(builder, loc, pairs.getRes1(), pairs.getRes2());
  return arith::AddIOp::create(builder, loc, sum, added);
}

Value ByteDot::splat(Type type, int64_t value) const {
  auto vector = cast<VectorType>(type);
  return arith::ConstantOp::create(
      builder, loc,
      DenseElementsAttr::get(vector, builder.getIntegerAttr(vector.getElementType(), value)));
}

Value ByteDot::intrinsic(StringRef name, Value sum, Value first, Value second) const {
  int64_t bits = cast<VectorType>(sum.getType()).getNumElements() * 32;
  return LLVM::CallIntrinsicOp::create(builder, loc, sum.getType(),
                                       builder.getStringAttr(name + "." + Twine(bits)),
                                       ValueRange{sum, first, second})
      .getResult(0);
}

Value ByteDot::mixed(Value sum, Value lhs, Value rhs) const {
  if (!lhsUnsigned)
    std::swap(lhs, rhs);
  return intrinsic("llvm.x86.avx512.vpdpbusd", sum, lhs, rhs);
}

/// The even or odd bytes as 16-bit values.
Value ByteDot::half(Value bytes, bool odd, bool isUnsigned) const {
  auto type = VectorType::get({cast<VectorType>(bytes.getType()).getNumElements() / 2},
                              builder.getI16Type());
  Value words = vector::BitCastOp::create(builder, loc, type, bytes), eight = splat(type, 8);
  if (!odd)
    words = arith::ShLIOp::create(builder, loc, words, eight);
  return isUnsigned ? Value(arith::ShRUIOp::create(builder, loc, words, eight))
                    : arith::ShRSIOp::create(builder, loc, words, eight);
}

Value ByteDot::byWords(Value sum, Value lhs, Value rhs) const {
  for (bool odd : {false, true}) {
    Value left = half(lhs, odd, lhsUnsigned), right = half(rhs, odd, rhsUnsigned);
    sum = addWordProducts(builder, loc, sum, left, right);
  }
  return sum;
}

Value ByteDot::operator()(Value sum, Value lhs, Value rhs) const {
  if (!hasMixedInt8Dot(cpu))
    return byWords(sum, lhs, rhs);
  if (lhsUnsigned != rhsUnsigned)
    return mixed(sum, lhs, rhs);
  if (!lhsUnsigned && hasSameSignInt8Dot(cpu)) {
    if (cast<VectorType>(sum.getType()).getNumElements() == 16)
      return intrinsic("llvm.x86.avx10.vpdpbssd", sum, lhs, rhs);
    return x86vector::DotInt8Op::create(builder, loc, sum.getType(), sum, lhs, rhs);
  }
  // Flipping the top bit gives rhs the other signedness and shifts it by 128, which is undone.
  Value topBit = splat(rhs.getType(), -128);
  Value shifted = mixed(sum, lhs, arith::XOrIOp::create(builder, loc, rhs, topBit));
  return arith::SubIOp::create(builder, loc, shifted, mixed(splat(sum.getType(), 0), lhs, topBit));
}

} // namespace tilescope
