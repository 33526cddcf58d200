#include "passes/pack/Packing.h"

#include "core/base/Error.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tilescope {

bool needsPadding(const Contraction &contraction, unsigned loop, std::optional<int64_t> size) {
  int64_t extent = contraction.extent(loop);
  return size != 1 && (!size || ShapedType::isDynamic(extent) || extent % *size != 0);
}

llvm::Error checkPaddingIsNeutral(const Contraction &contraction, unsigned loop) {
  if (llvm::is_contained(contraction.k, loop)) {
    if (llvm::Error reason = MultiplyAdd::of(contraction).takeError())
      return makeError("zeros along K would be accumulated into the result, since {0}",
                       llvm::toString(std::move(reason)));
    return llvm::Error::success();
  }
  for (Operation &op : linalg::LinalgOp(contraction.op).getBlock()->without_terminator())
    if (!isPure(&op))
      return makeError("{0} in its body is not safe to run on zeros", op.getName());
  return llvm::Error::success();
}

namespace {
struct PackedOperand {
  Value value;
  /// The loop of each dimension, where split `i` has made loop `loopCount + i`.
  SmallVector<unsigned> loops;
  linalg::PackOp pack;
};
} // namespace

/// The operand, cast so that it shows each size that some operand of the op knows.
static Value withStaticSizes(OpBuilder &builder, const Contraction &contraction,
                             OpOperand *operand) {
  auto type = cast<RankedTensorType>(operand->get().getType());
  auto shape = llvm::map_to_vector(contraction.loopsOf(operand),
                                   [&](unsigned loop) { return contraction.extent(loop); });
  return builder.createOrFold<tensor::CastOp>(contraction.op->getLoc(), type.clone(shape),
                                              operand->get());
}

static PackedOperand packOperand(OpBuilder &builder, const Contraction &contraction,
                                 OpOperand *operand, ArrayRef<Split> splits,
                                 const OperandOrder &order) {
  SmallVector<unsigned> loops = contraction.loopsOf(operand);
  auto dimOf = [&](unsigned loop) { return int64_t(positionOf(loop, loops)); };
  auto rankIn = [](ArrayRef<unsigned> list, unsigned loop) {
    return llvm::is_contained(list, loop) ? int64_t(positionOf(loop, list)) : -1;
  };
  SmallVector<size_t> used;
  for (auto [index, split] : llvm::enumerate(splits))
    if (llvm::is_contained(loops, split.loop))
      used.push_back(index);
  Value source = withStaticSizes(builder, contraction, operand);
  if (used.empty())
    return {source, loops};
  std::ranges::stable_sort(used, {}, [&](size_t i) { return rankIn(order.inner, splits[i].loop); });

  PackedOperand packed{.loops = loops};
  std::ranges::stable_sort(packed.loops, {},
                           [&](unsigned loop) { return rankIn(order.lastOuter, loop); });
  SmallVector<int64_t> outerOrder = llvm::map_to_vector(packed.loops, dimOf), positions;
  if (isIdentityPermutation(outerOrder))
    outerOrder.clear();
  SmallVector<OpFoldResult> sizes;
  bool pads = false;
  for (size_t index : used) {
    const Split &split = splits[index];
    positions.push_back(dimOf(split.loop));
    sizes.push_back(split.size);
    packed.loops.push_back(linalg::LinalgOp(contraction.op).getNumLoops() + index);
    pads |= needsPadding(contraction, split.loop, getConstantIntValue(split.size));
  }
  Location loc = contraction.op->getLoc();
  auto type = cast<RankedTensorType>(source.getType());
  SmallVector<OpFoldResult> shape = linalg::PackOp::getResultShape(
      builder, loc,
      llvm::map_to_vector(loops, [&](unsigned loop) { return contraction.extent(builder, loop); }),
      sizes, positions, outerOrder);
  Value destination = tensor::EmptyOp::create(builder, loc, shape, type.getElementType());
  std::optional<Value> zero;
  if (pads)
    zero = arith::ConstantOp::create(builder, loc, builder.getZeroAttr(type.getElementType()));
  packed.pack =
      linalg::PackOp::create(builder, loc, source, destination, positions, sizes, zero, outerOrder);
  packed.value = packed.pack.getResult();
  return packed;
}

void packContraction(RewriterBase &rewriter, const Contraction &contraction, ArrayRef<Split> splits,
                     const OperandOrder &lhs, const OperandOrder &rhs,
                     ArrayRef<unsigned> loopOrder) {
  linalg::LinalgOp op = contraction.op;
  SmallVector<utils::IteratorType> oldIterators = op.getIteratorTypesArray(), iterators;
  SmallVector<unsigned> order(loopOrder);
  if (order.empty())
    order = llvm::to_vector(llvm::seq(op.getNumLoops()));
  for (unsigned loop : order)
    iterators.push_back(oldIterators[loop]);
  for (const Split &split : splits) {
    order.push_back(order.size());
    iterators.push_back(oldIterators[split.loop]);
  }

  SmallVector<PackedOperand> operands;
  SmallVector<AffineMap> maps;
  std::array<OperandOrder, 3> layouts;
  layouts[contraction.lhs->getOperandNumber()] = lhs;
  layouts[contraction.rhs->getOperandNumber()] = rhs;
  for (auto [operand, layout] : llvm::zip(op->getOpOperands(), layouts)) {
    operands.push_back(packOperand(rewriter, contraction, &operand, splits, layout));
    maps.push_back(mapOnto(order, operands.back().loops, op.getContext()));
  }
  Value result = cloneAsGeneric(rewriter, op, {operands[0].value, operands[1].value},
                                operands[2].value, maps, iterators)
                     .getResult(0);
  if (linalg::PackOp pack = operands[2].pack)
    result = linalg::UnPackOp::create(rewriter, op.getLoc(), result, pack.getSource(),
                                      pack.getInnerDimsPos(), pack.getMixedTiles())
                 .getResult();
  rewriter.replaceOp(
      op, rewriter.createOrFold<tensor::CastOp>(op.getLoc(), op->getResult(0).getType(), result));
}

} // namespace tilescope
