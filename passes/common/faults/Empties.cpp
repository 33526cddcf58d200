// Bufferization puts an empty part of a concat or a pad in a subview that starts at the end, which
// the verifier refuses.
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilescope {
namespace {

bool isEmpty(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

bool hasEmptyPart(Operation *op) {
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return isEmpty(pad.getSource());
  return isa<tensor::ConcatOp>(op) && llvm::any_of(op->getOperands(), isEmpty);
}

void dropEmptyParts(Operation *op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  auto concat = dyn_cast<tensor::ConcatOp>(op);
  SmallVector<Value> parts;
  if (concat)
    parts = llvm::filter_to_vector(concat.getInputs(), std::not_fn(isEmpty));
  if (!parts.empty()) {
    Value joined = f.make<tensor::ConcatOp>(concat.getDim(), parts);
    return rewriter.replaceOp(op, f.createOrFold<tensor::CastOp>(type, joined));
  }
  ReifiedRankedShapedTypeDims shapes;
  (void)reifyResultShapes(f, op, shapes);
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shapes.front()))
    if (type.isDynamicDim(dim))
      sizes.push_back(getValueOrCreateConstantIndexOp(f, f.getLoc(), size));
  if (concat)
    return rewriter.replaceOp(op, f.make<tensor::EmptyOp>(type, sizes));
  auto padding = tensor::GenerateOp::create(f, type, sizes);
  rewriter.inlineRegionBefore(op->getRegion(0), padding.getBody(), padding.getBody().end());
  rewriter.replaceOp(op, padding);
}

} // namespace

void addEmptyPartRewrites(Rewrites &rewrites) {
  rewrites.add<Operation *>("DropEmptyParts", dropEmptyParts, hasEmptyPart);
}

} // namespace tilescope
