#include "passes/common/TilePass.h"
#include "passes/cpu/DotProducts.h"
#include "passes/pack/Elementwise.h"
#include "passes/pack/KernelShape.h"
#include "passes/pack/ZeroPoints.h"

using namespace mlir;

namespace tilescope {
namespace {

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

  Location loc = matmul.op.getLoc();
  Value flipped = withTopBitFlipped(rewriter, loc, matmul.rhs->get());
  auto [sums, sumMap] =
      sumAlongK(rewriter, matmul.op, matmul.lhs, matmul.lhs->get(), matmul.body.lhsUnsigned);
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
