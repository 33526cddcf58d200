#include "passes/pack/ZeroPoints.h"

#include "passes/common/Contraction.h"
#include "passes/common/Product.h"
#include "passes/common/TilePass.h"
#include "passes/pack/Elementwise.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

AffineMap resultMap(linalg::LinalgOp op) { return op.getIndexingMapsArray().back(); }

bool isUnsignedByte(const Product::Factor &factor) {
  return factor.isUnsigned && getElementTypeOrSelf(factor.input->get()).isInteger(8);
}

/// One side of the product.
struct Side {
  Product::Factor factor;
  std::optional<ZeroPoint> zeroPoint;
  /// The input as the plain contraction takes it.
  Value tensor;
  bool flipped = false;

  bool isShifted() const { return zeroPoint || flipped; }
  bool isUnsigned() const { return factor.isUnsigned && !flipped; }
};

llvm::Error checkShape(linalg::LinalgOp op, const Product &product) {
  if (!op.hasPureTensorSemantics() || op.hasIndexSemantics())
    return makeError("it is on buffers, or its body reads loop indices");
  for (OpOperand &operand : op->getOpOperands())
    if (AffineMap map = op.getMatchingIndexingMap(&operand); !map.isProjectedPermutation())
      return makeError("operand {0} is indexed by {1}; each index must be a loop of its own",
                       operand.getOperandNumber(), map);
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    for (const Product::Factor &factor : product.factors)
      if (!resultMap(op).isFunctionOfDim(loop) &&
          !op.getMatchingIndexingMap(factor.input).isFunctionOfDim(loop))
        return makeError("reduction loop d{0} does not index both factors", loop);
  for (const Product::Factor &factor : product.factors)
    if (!isa<RankedTensorType>(factor.input->get().getType()))
      return makeError("a factor is a scalar");
  return llvm::Error::success();
}

/// The number of products in each sum.
Value depthOf(OpBuilder &builder, linalg::LinalgOp op, Type type) {
  Location loc = op.getLoc();
  Value depth = arith::ConstantIndexOp::create(builder, loc, 1);
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (!resultMap(op).isFunctionOfDim(loop))
      depth = builder.createOrFold<arith::MulIOp>(
          loc, depth, getValueOrCreateConstantIndexOp(builder, loc, loopExtent(builder, op, loop)));
  return builder.createOrFold<arith::IndexCastOp>(loc, type, depth);
}

/// The op's initial values plus the three terms that need no matrix unit.
Value correctedInit(OpBuilder &builder, linalg::LinalgOp op, const std::array<Side, 2> &sides) {
  Location loc = op.getLoc();
  SmallVector<Value> inputs{op.getDpsInits()[0]};
  SmallVector<AffineMap> maps;
  auto addInput = [&](Value value, AffineMap map) {
    inputs.push_back(value);
    maps.push_back(map);
    return inputs.size() - 1;
  };
  // For each side that is shifted: where its zero point and the other side's sums are.
  std::array<size_t, 2> zeroAt{}, sumsAt{};
  for (auto [index, side] : llvm::enumerate(sides)) {
    if (!side.isShifted())
      continue;
    const Side &other = sides[1 - index];
    auto [sums, map] = sumAlongK(builder, op, other.factor.input, other.tensor, other.isUnsigned());
    sumsAt[index] = addInput(sums, map);
    if (OpOperand *operand = side.zeroPoint ? side.zeroPoint->operand : nullptr)
      zeroAt[index] = addInput(operand->get(), mapOnto(loopsIn(resultMap(op)),
                                                       loopsIn(op.getMatchingIndexingMap(operand)),
                                                       op.getContext()));
  }

  Type type = getElementTypeOrSelf(inputs.front());
  Value depth = depthOf(builder, op, type);
  auto zeroPointOf = [&](size_t index, ValueRange values) {
    const std::optional<ZeroPoint> &given = sides[index].zeroPoint;
    Value shift = arith::ConstantIntOp::create(builder, loc, type, sides[index].flipped ? 128 : 0);
    Value zero = arith::ConstantIntOp::create(builder, loc, type, 0);
    if (given) {
      zero = given->operand ? values[zeroAt[index]] : given->source;
      if (!given->operand && zero.getParentBlock() == op.getBlock())
        zero = builder.clone(*zero.getDefiningOp())->getResult(0);
      zero = extendLike(builder, given->extension, zero);
    }
    return builder.createOrFold<arith::SubIOp>(loc, zero, shift);
  };
  auto correct = [&](ValueRange values) {
    ArithBuilder arithmetic(builder, loc);
    Value total = values[0];
    std::array<Value, 2> zeros;
    for (auto [index, zero] : llvm::enumerate(zeros))
      if (sides[index].isShifted()) {
        zero = zeroPointOf(index, values);
        total = arithmetic.sub(total, arithmetic.mul(zero, values[sumsAt[index]]));
      }
    if (zeros[0] && zeros[1])
      total = arithmetic.add(total, arithmetic.mul(depth, arithmetic.mul(zeros[0], zeros[1])));
    return total;
  };
  return mapElements(builder, loc, inputs, type, correct, maps);
}

} // namespace

bool hasZeroPoints(linalg::LinalgOp op, bool signedBytes) {
  std::optional<Product> product =
      resemblesProduct(op) ? llvm::expectedToOptional(Product::of(op)) : std::nullopt;
  return product && (product->hasZeroPoint() ||
                     (signedBytes && llvm::any_of(product->factors, isUnsignedByte)));
}

llvm::Error expandZeroPoints(linalg::LinalgOp op, PatternRewriter &rewriter, bool signedBytes) {
  Product product = llvm::cantFail(Product::of(op));
  if (llvm::Error reason = checkShape(op, product))
    return reason;
  std::array<Side, 2> sides;
  for (auto [side, factor] : llvm::zip(sides, product.factors)) {
    side = {factor, std::nullopt, factor.input->get(), signedBytes && isUnsignedByte(factor)};
    if (factor.zeroPoint)
      if (llvm::Error reason = ZeroPoint::of(op, factor.zeroPoint).moveInto(side.zeroPoint))
        return reason;
  }

  SmallVector<AffineMap> maps;
  for (Side &side : sides) {
    if (side.flipped)
      side.tensor = withTopBitFlipped(rewriter, op.getLoc(), side.tensor);
    maps.push_back(op.getMatchingIndexingMap(side.factor.input));
  }
  maps.push_back(resultMap(op));
  Value init = correctedInit(rewriter, op, sides);
  MultiplyAdd body{sides[0].isUnsigned(), sides[1].isUnsigned()};
  Value sum = body.create(rewriter, op.getLoc(), sides[0].tensor, sides[1].tensor, init, maps,
                          op.getIteratorTypesArray())
                  .getResult(0);
  replaceAndPrune(rewriter, op,
                  rewriter.createOrFold<tensor::CastOp>(op.getLoc(), op->getResultTypes()[0], sum));
  return llvm::Error::success();
}

Value withTopBitFlipped(OpBuilder &builder, Location loc, Value bytes) {
  Value topBit = arith::ConstantIntOp::create(builder, loc, builder.getI8Type(), -128);
  return mapElements(builder, loc, bytes, builder.getI8Type(), [&](ValueRange values) {
    return arith::XOrIOp::create(builder, loc, values[0], topBit);
  });
}

std::pair<Value, AffineMap> sumAlongK(OpBuilder &builder, linalg::LinalgOp op, OpOperand *input,
                                      Value tensor, bool isUnsigned) {
  Location loc = op.getLoc();
  SmallVector<unsigned> loops = loopsIn(op.getMatchingIndexingMap(input)), kept;
  SmallVector<utils::IteratorType> iterators;
  SmallVector<OpFoldResult> sizes;
  for (unsigned loop : loops) {
    bool reduced = !resultMap(op).isFunctionOfDim(loop);
    iterators.push_back(reduced ? utils::IteratorType::reduction : utils::IteratorType::parallel);
    if (reduced)
      continue;
    kept.push_back(loop);
    sizes.push_back(loopExtent(builder, op, loop));
  }
  Type type = getElementTypeOrSelf(op.getDpsInits()[0]);
  Value zero = arith::ConstantIntOp::create(builder, loc, type, 0);
  Value empty = tensor::EmptyOp::create(builder, loc, sizes, type);
  Value zeros = linalg::FillOp::create(builder, loc, zero, empty).getResult(0);
  SmallVector<AffineMap> maps = {builder.getMultiDimIdentityMap(iterators.size()),
                                 mapOnto(loops, kept, builder.getContext())};
  auto body = [&](OpBuilder &inner, Location at, ValueRange values) {
    Value wide = extendTo(inner, at, values[0], type, isUnsigned);
    Value total = arith::AddIOp::create(inner, at, values[1], wide);
    linalg::YieldOp::create(inner, at, total);
  };
  auto sum = linalg::GenericOp::create(builder, loc, zeros.getType(), tensor, zeros, maps,
                                       iterators, body);
  return {sum.getResult(0), mapOnto(loopsIn(resultMap(op)), kept, builder.getContext())};
}

} // namespace tilescope
