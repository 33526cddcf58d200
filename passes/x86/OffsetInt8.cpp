#include "passes/common/TilePass.h"
#include "passes/cpu/DotProducts.h"
#include "passes/pack/Elementwise.h"
#include "passes/pack/KernelShape.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The sum of lhs along K, and the map by which the result's indices find their sum.
std::pair<Value, AffineMap> sumRows(OpBuilder &builder, const Matmul &matmul) {
  Location loc = matmul.op->getLoc();
  SmallVector<unsigned> lhsLoops = matmul.loopsOf(matmul.lhs), kept;
  SmallVector<utils::IteratorType> iterators;
  SmallVector<OpFoldResult> sizes;
  for (unsigned loop : lhsLoops) {
    bool reduced = llvm::is_contained(matmul.k, loop);
    iterators.push_back(reduced ? utils::IteratorType::reduction : utils::IteratorType::parallel);
    if (reduced)
      continue;
    kept.push_back(loop);
    sizes.push_back(matmul.extent(builder, loop));
  }
  Type i32 = builder.getI32Type();
  Value zero = arith::ConstantIntOp::create(builder, loc, i32, 0);
  Value empty = tensor::EmptyOp::create(builder, loc, sizes, i32);
  Value zeros = linalg::FillOp::create(builder, loc, zero, empty).getResult(0);
  SmallVector<AffineMap> maps = {builder.getMultiDimIdentityMap(iterators.size()),
                                 mapOnto(lhsLoops, kept, builder.getContext())};
  auto sum =
      linalg::GenericOp::create(builder, loc, zeros.getType(), matmul.lhs->get(), zeros, maps,
                                iterators, [&](OpBuilder &inner, Location at, ValueRange values) {
                                  Value wide =
                                      extendTo(inner, at, values[0], i32, matmul.body.lhsUnsigned);
                                  Value total = arith::AddIOp::create(inner, at, values[1], wide);
                                  linalg::YieldOp::create(inner, at, total);
                                });
  return {sum.getResult(0), mapOnto(matmul.loopsOf(matmul.init), kept, builder.getContext())};
}

llvm::Error offsetRhs(Matmul &matmul, PatternRewriter &rewriter, const Machine &cpu) {
  Type left = matmul.elementType(matmul.lhs), right = matmul.elementType(matmul.rhs),
       result = matmul.elementType(matmul.init);
  if (!left.isInteger(8) || !right.isInteger(8) || !result.isInteger(32))
    return makeError("it multiplies {0} by {1} into {2}, not i8 by i8 into i32", left, right,
                     result);
  bool isUnsigned = matmul.body.rhsUnsigned;
  if (matmul.body.lhsUnsigned != isUnsigned)
    return makeError("one input is signed and one is unsigned, as vpdpbusd needs");
  if (!hasMixedInt8Dot(cpu))
    return makeError("{0} has no vpdpbusd", cpu.name);
  if (!isUnsigned && hasSameSignInt8Dot(cpu))
    return makeError("{0} has vpdpbssd, which takes two signed inputs", cpu.name);
  if (llvm::Error reason = declineAlongK(matmul))
    return reason;

  // Flipping the top bit reads a signed byte as unsigned plus 128, or the other way round.
  Location loc = matmul.op.getLoc();
  Value topBit = arith::ConstantIntOp::create(rewriter, loc, right, -128);
  Value flipped = mapElements(rewriter, loc, matmul.rhs->get(), right, [&](ValueRange values) {
    return arith::XOrIOp::create(rewriter, loc, values[0], topBit);
  });
  auto [sums, sumMap] = sumRows(rewriter, matmul);
  Value scale = arith::ConstantIntOp::create(rewriter, loc, result, isUnsigned ? 128 : -128);
  auto correct = [&](ValueRange values) -> Value {
    Value correction = arith::MulIOp::create(rewriter, loc, values[1], scale);
    return arith::AddIOp::create(rewriter, loc, values[0], correction);
  };
  Value init = mapElements(rewriter, loc, {matmul.init->get(), sums}, result, correct, sumMap);
  matmul.body.rhsUnsigned = !isUnsigned;
  rewriter.replaceOp(matmul.op, matmul.recreate(rewriter, matmul.lhs->get(), flipped, init));
  return llvm::Error::success();
}

struct OffsetInt8 : TargetPass<OffsetInt8> {
  static constexpr llvm::StringLiteral argument = "tile-offset-int8";
  static constexpr llvm::StringLiteral description =
      "Shifts B by 128 where A and B are both signed or both unsigned, and corrects C by A's row "
      "sums. vpdpbusd can only multiply an unsigned byte by a signed one.";

  llvm::Error applyFor(const Machine &cpu) {
    return rewriteMatmuls(getOperation(), "OffsetInt8Rhs", [&](auto &matmul, auto &rewriter) {
      return offsetRhs(matmul, rewriter, cpu);
    });
  }
};

PassRegistration<OffsetInt8> registration;

} // namespace
} // namespace tilescope
