#include "passes/common/Product.h"

#include "core/base/Error.h"
#include "passes/common/Contraction.h"

#include "mlir/Dialect/Linalg/Utils/Utils.h"

using namespace mlir;

namespace tilescope {

bool resemblesProduct(linalg::LinalgOp op) {
  return op.getNumDpsInputs() >= 2 && op.getNumDpsInits() == 1 && op.getNumReductionLoops() > 0;
}

/// Its input is null where the factor is none of the op's inputs.
static llvm::Expected<Product::Factor> readFactor(linalg::LinalgOp op, Value value) {
  Product::Factor factor;
  if (auto difference = value.getDefiningOp<arith::SubIOp>()) {
    value = difference.getLhs();
    factor.zeroPoint = difference.getRhs();
  }
  if (Operation *extension = value.getDefiningOp()) {
    if (!isExtension(extension))
      return makeError("a factor comes from {0}, not straight from an input", extension->getName());
    value = extension->getOperand(0);
    factor.isUnsigned = isa<arith::ExtUIOp>(extension);
  }
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && argument.getOwner() == op.getBlock() &&
      argument.getArgNumber() < op.getNumDpsInputs())
    factor.input = op.getMatchingOpOperand(argument);
  return factor;
}

llvm::Expected<Product> Product::of(linalg::LinalgOp op) {
  Block *body = op.getBlock();
  Value sum = body->getArguments().back();
  Operation *add = body->getTerminator()->getOperand(0).getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(add) ||
      !llvm::is_contained(add->getOperands(), sum))
    return makeError("its body does not add to the accumulator");
  Operation *multiply = add->getOperand(add->getOperand(0) == sum ? 1 : 0).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(multiply))
    return makeError("its body does not accumulate a product in the result's type");
  if (add->hasAttr("roundingmode") || multiply->hasAttr("roundingmode"))
    return makeError("its body names a way to round, which the units do not follow");
  if (!llvm::all_of(body->without_terminator(), [](Operation &each) { return isPure(&each); }))
    return makeError("its body has side effects");
  Product product;
  for (auto [factor, value] : llvm::zip(product.factors, multiply->getOperands()))
    if (llvm::Error reason = readFactor(op, value).moveInto(factor))
      return reason;
  auto &[first, second] = product.factors;
  if (!first.input || !second.input || first.input == second.input)
    return makeError("its body does not multiply one input by the other");
  if (first.input->getOperandNumber() > second.input->getOperandNumber())
    std::swap(first, second);
  return product;
}

llvm::Expected<ZeroPoint> ZeroPoint::of(linalg::LinalgOp op, Value inBody) {
  ZeroPoint found{inBody};
  if (Operation *maker = inBody.getDefiningOp(); isExtension(maker) && op->isAncestor(maker))
    found = {maker->getOperand(0), nullptr, maker};
  if (found.source.getParentBlock() != op.getBlock() ||
      found.source.getDefiningOp<arith::ConstantOp>())
    return found;
  auto argument = dyn_cast<BlockArgument>(found.source);
  if (!argument || argument.getArgNumber() >= op.getNumDpsInputs())
    return makeError("a zero point is computed in its body");
  found.operand = op.getMatchingOpOperand(argument);
  found.source = found.operand->get();
  for (unsigned loop : loopsIn(op.getMatchingIndexingMap(found.operand)))
    if (!op.getIndexingMapsArray().back().isFunctionOfDim(loop))
      return makeError("a zero point changes along the reduction d{0}", loop);
  return found;
}

bool slidesWindow(linalg::LinalgOp op) {
  return resemblesProduct(op) && llvm::any_of(op.getIndexingMapsArray(), [](AffineMap map) {
           return llvm::any_of(map.getResults(), llvm::IsaPred<AffineBinaryOpExpr>);
         });
}

llvm::Expected<Convolution> Convolution::of(linalg::LinalgOp op) {
  llvm::Expected<Product> product = Product::of(op);
  if (!product)
    return product.takeError();
  Convolution found{product->factors[0].input, product->factors[1].input};
  if (op.getMatchingIndexingMap(found.image).isProjectedPermutation())
    std::swap(found.image, found.filter);
  for (OpOperand &operand : op->getOpOperands())
    if (AffineMap map = op.getMatchingIndexingMap(&operand);
        &operand != found.image && !map.isProjectedPermutation())
      return makeError("operand {0} is indexed by {1}, and only one input may have windows",
                       operand.getOperandNumber(), map);
  if (op.hasIndexSemantics())
    return makeError("its body reads loop indices");

  AffineMap image = op.getMatchingIndexingMap(found.image),
            filter = op.getMatchingIndexingMap(found.filter),
            result = op.getIndexingMapsArray().back();
  bool hasChannels = false;
  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    bool reduces = linalg::isReductionIterator(iterator);
    if (reduces == result.isFunctionOfDim(loop) || (reduces && !filter.isFunctionOfDim(loop)))
      return makeError("loop d{0} is neither the result's nor a sum over the filter", loop);
    hasChannels |= !reduces && !image.isFunctionOfDim(loop);
  }
  if (!hasChannels)
    return makeError("each window meets one filter, as in a depthwise convolution, so there is no "
                     "matrix of filters to multiply by");
  return found;
}

OpFoldResult loopExtent(OpBuilder &builder, linalg::LinalgOp op, unsigned loop) {
  SmallVector<std::pair<Value, unsigned>> places;
  op.mapIterationSpaceDimToAllOperandDims(loop, places);
  for (auto [operand, dim] : places)
    if (auto type = cast<ShapedType>(operand.getType()); !type.isDynamicDim(dim))
      return builder.getIndexAttr(type.getDimSize(dim));
  auto [operand, dim] = places.front();
  if (isa<MemRefType>(operand.getType()))
    return linalg::createFoldedDimOp(builder, op.getLoc(), operand, dim);
  return sizesOf(builder, op.getLoc(), operand)[dim];
}

} // namespace tilescope
