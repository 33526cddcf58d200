// The conversion of a load or a store to LLVM promises that its indices never lower the address.
#include "passes/common/Search.h"
#include "passes/common/StridedView.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Empty for a type that is not a memref with strides of its own.
SmallVector<int64_t> statedStrides(Type type) {
  auto memory = dyn_cast<MemRefType>(type);
  if (!memory || memory.getLayout().isIdentity() || !memory.isStrided())
    return {};
  return memory.getStridesAndOffset().first;
}

bool hasNegativeStride(Type type) {
  return llvm::any_of(statedStrides(type),
                      [](int64_t stride) { return stride < 0 && ShapedType::isStatic(stride); });
}

/// Products of other memrefs' sizes and strides are not, or else one of those is found to be.
bool mayBeNegative(OpFoldResult stride) {
  if (std::optional<int64_t> constant = getConstantIntValue(stride))
    return *constant < 0;
  Operation *maker = cast<Value>(stride).getDefiningOp();
  if (isa_and_present<memref::DimOp, memref::ExtractStridedMetadataOp>(maker))
    return false;
  if (auto apply = dyn_cast_if_present<affine::AffineApplyOp>(maker)) {
    bool subtracts = false;
    apply.getAffineMap().getResult(0).walk([&](AffineExpr part) {
      auto constant = dyn_cast<AffineConstantExpr>(part);
      subtracts |= constant && constant.getValue() < 0;
    });
    return subtracts || llvm::any_of(apply.getMapOperands(), mayBeNegative);
  }
  return !isa_and_present<arith::MulIOp>(maker) ||
         llvm::any_of(maker->getOperands(), mayBeNegative);
}

bool mayMakeNegativeStride(Operation *op) {
  if (isa<memref::SubViewOp, memref::ReinterpretCastOp>(op))
    return llvm::any_of(cast<OffsetSizeAndStrideOpInterface>(op).getMixedStrides(), mayBeNegative);
  return llvm::any_of(op->getOperandTypes(), hasNegativeStride);
}

/// An offset carries no such promise.
void accessByOffset(Operation *op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  auto type = cast<MemRefType>(memoryOf(op).getType());
  auto parts = memref::ExtractStridedMetadataOp::create(f, memoryOf(op));
  Value offset = parts.getOffset();
  for (auto [index, stride] : llvm::zip(indicesOf(op, f), parts.getStrides()))
    offset = f.make<arith::AddIOp>(offset, f.make<arith::MulIOp>(index, stride));
  auto elementType = MemRefType::get(
      {}, type.getElementType(), StridedLayoutAttr::get(f.getContext(), ShapedType::kDynamic, {}),
      type.getMemorySpace());
  Value element = stridedView(f, f.getLoc(), elementType, parts.getBaseBuffer(), offset, {}, {});
  if (op->getNumResults())
    rewriter.replaceOpWithNewOp<memref::LoadOp>(op, element);
  else
    rewriter.replaceOpWithNewOp<memref::StoreOp>(op, op->getOperand(0), element);
}

} // namespace

void addStrideRewrites(Rewrites &rewrites, Operation *root) {
  // A dynamic stride may come from anywhere in the module.
  auto hasAny = std::make_shared<std::optional<bool>>();
  auto mayGoBackwards = [root, hasAny](Operation *op) {
    Value memory = memoryOf(op);
    if (!memory)
      return false;
    if (!llvm::any_of(statedStrides(memory.getType()), ShapedType::isDynamic))
      return hasNegativeStride(memory.getType());
    if (!hasAny->has_value())
      *hasAny = anyOp(root, mayMakeNegativeStride);
    return **hasAny;
  };
  rewrites.add<Operation *>("AccessByOffset", accessByOffset, mayGoBackwards);
}

} // namespace tilescope
