// Arithmetic that stock passes lower to other values.
#include "passes/common/Elements.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

using Order = arith::CmpFPredicate;

/// Those on tensors become linalg ops first.
bool isOffTensors(Operation *op) { return !isa<TensorType>(op->getResult(0).getType()); }

void expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(), op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin());
}

/// Kahan's way: `u - 1` and `log(u)` have the same rounding error of `u`, which cancels in their
/// ratio. Later passes may skip the rounding of a narrow type, so those compute in f32.
template <class Op>
void expandNearOne(Op op, PatternRewriter &rewriter) {
  constexpr bool isExp = std::is_same_v<Op, math::ExpM1Op>;
  Formula f(op, rewriter);
  Value x = op.getOperand();
  if (getElementTypeOrSelf(x).getIntOrFloatBitWidth() < 32)
    x = extendTo(rewriter, op.getLoc(), x, f.getF32Type(), /*isUnsigned=*/false);
  Value one = f.number(x.getType(), 1);
  Value u = isExp ? f.make<math::ExpOp>(x) : f.make<arith::AddFOp>(x, one);
  Value difference = f.make<arith::SubFOp>(u, one), logarithm = f.make<math::LogOp>(u);
  Value plain = isExp ? difference : logarithm, likeX = isExp ? logarithm : difference;
  Value corrected = f.make<arith::MulFOp>(plain, f.make<arith::DivFOp>(x, likeX));
  Value nearZero = f.choose(f.holds(u, Order::OEQ, one), x, corrected);
  Value result = f.choose(f.holds(f.make<math::AbsFOp>(x), Order::OLT, one), nearZero, plain);
  rewriter.replaceOp(op,
                     x == op.getOperand() ? result : f.make<arith::TruncFOp>(op.getType(), result));
}

/// LLVM's intrinsic takes one exponent for all lanes.
void raiseByFloats(math::FPowIOp op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  Value base = extendTo(rewriter, op.getLoc(), op.getLhs(), f.getF64Type(), /*isUnsigned=*/false);
  Value power = f.make<math::PowFOp>(base, f.make<arith::SIToFPOp>(base.getType(), op.getRhs()));
  rewriter.replaceOp(op,
                     base == op.getLhs() ? power : f.make<arith::TruncFOp>(op.getType(), power));
}

/// Its lowering fuses only where the CPU has an instruction for the type.
bool isHalfFma(vector::FMAOp op) { return op.getVectorType().getElementTypeBitWidth() == 16; }

void insistOnFusing(vector::FMAOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<math::FmaOp>(op, op.getLhs(), op.getRhs(), op.getAcc());
}

/// Those of `arith` are lowered rightly for the least integer too.
template <class ArithOp>
void divideInArith(Operation *op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ArithOp>(op, op->getOperand(0), op->getOperand(1));
}

/// From f64 to bf16, the lowering rounds twice.
bool roundsTwice(arith::TruncFOp op) {
  return getElementTypeOrSelf(op.getIn()).isF64() && getElementTypeOrSelf(op.getType()).isBF16();
}

bool isRoundedWrongly(arith::TruncFOp op) {
  return (op.getRoundingmode() || roundsTwice(op)) && isOffTensors(op);
}

Value roundToWhole(Value x, arith::RoundingMode mode, Formula &f) {
  switch (mode) {
  case arith::RoundingMode::upward:
    return f.make<math::CeilOp>(x);
  case arith::RoundingMode::downward:
    return f.make<math::FloorOp>(x);
  case arith::RoundingMode::toward_zero:
    return f.make<math::TruncOp>(x);
  case arith::RoundingMode::to_nearest_away:
    return f.make<math::RoundOp>(x);
  case arith::RoundingMode::to_nearest_even:
    return f.make<math::RoundEvenOp>(x);
  }
  llvm_unreachable("unknown rounding mode");
}

/// The gap between the numbers of `narrow` around `x`: a power of two.
Value spacingAt(Value x, const llvm::fltSemantics &narrow, Formula &f) {
  auto wide = cast<FloatType>(getElementTypeOrSelf(x));
  Type integers = withElement(x.getType(), f.getIntegerType(wide.getWidth()));
  APInt exponentBits = APFloat::getInf(wide.getFloatSemantics()).bitcastToAPInt();
  Value exponent =
      f.make<arith::AndIOp>(f.make<arith::BitcastOp>(integers, x),
                            createScalarOrSplatConstant(f, f.getLoc(), integers, exponentBits));
  Value leastNormal = f.number(x.getType(), std::exp2(APFloat::semanticsMinExponent(narrow)));
  Value power =
      f.make<arith::MaximumFOp>(f.make<arith::BitcastOp>(x.getType(), exponent), leastNormal);
  int fractionBits = int(APFloat::semanticsPrecision(narrow)) - 1;
  return f.make<arith::MulFOp>(power, f.number(x.getType(), std::exp2(-fractionBits)));
}

/// Rounds in the wide type, to a number that the narrow one holds exactly.
void roundByHand(arith::TruncFOp op, PatternRewriter &rewriter) {
  using Mode = arith::RoundingMode;
  Formula f(op, rewriter);
  Value x = op.getIn();
  Mode mode = op.getRoundingmode().value_or(Mode::to_nearest_even);
  if (mode == Mode::to_nearest_even && !roundsTwice(op))
    return rewriter.replaceOp(op, f.make<arith::TruncFOp>(op.getType(), x));
  if (getElementTypeOrSelf(x).getIntOrFloatBitWidth() < 32)
    x = extendTo(rewriter, op.getLoc(), x, f.getF32Type(), /*isUnsigned=*/false);
  const llvm::fltSemantics &narrow =
      cast<FloatType>(getElementTypeOrSelf(op.getType())).getFloatSemantics();
  Value spacing = spacingAt(x, narrow, f), steps = f.make<arith::DivFOp>(x, spacing);
  Value rounded = f.make<arith::MulFOp>(roundToWhole(steps, mode, f), spacing);
  // A number that is rounded toward zero never overflows.
  double largest = FloatAttr::getValueAsDouble(APFloat::getLargest(narrow));
  if (mode == Mode::upward || mode == Mode::toward_zero)
    rounded = f.make<arith::MaximumFOp>(rounded, f.number(x.getType(), -largest));
  if (mode == Mode::downward || mode == Mode::toward_zero)
    rounded = f.make<arith::MinimumFOp>(rounded, f.number(x.getType(), largest));
  Value isFinite = f.holds(f.make<math::AbsFOp>(x), Order::OLT, f.number(x.getType(), INFINITY));
  rounded = f.choose(isFinite, rounded, x);
  if (getElementTypeOrSelf(x).isF64() && APFloat::getSizeInBits(narrow) < 32)
    rounded = f.make<arith::TruncFOp>(withElement(x.getType(), f.getF32Type()), rounded);
  rewriter.replaceOp(op, f.make<arith::TruncFOp>(op.getType(), rounded));
}

/// The lowering looks at the low 32 bits alone.
bool mayExceed32Bits(scf::IndexSwitchOp op) {
  auto cast = op.getArg().getDefiningOp<arith::IndexCastOp>();
  return !cast || !cast.getIn().getType().isInteger(32);
}

void switchOnPosition(scf::IndexSwitchOp op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  Value position = f.make<arith::ConstantIntOp>(-1, 32);
  for (auto [place, value] : llvm::enumerate(op.getCases())) {
    Value matches = f.make<arith::CmpIOp>(arith::CmpIPredicate::eq, op.getArg(),
                                          f.make<arith::ConstantIndexOp>(value));
    position = f.choose(matches, f.make<arith::ConstantIntOp>(place, 32), position);
  }
  rewriter.modifyOpInPlace(op, [&] {
    op.getArgMutable().assign(f.make<arith::IndexCastOp>(f.getIndexType(), position));
    op.setCases(llvm::to_vector(llvm::seq<int64_t>(op.getNumCases())));
  });
}

} // namespace

void addArithmeticRewrites(Rewrites &rewrites) {
  rewrites.add<math::ClampFOp>("ExpandClamp", expandClamp)
      .add<math::ExpM1Op>("ExpandExpm1", expandNearOne<math::ExpM1Op>, isOffTensors)
      .add<math::Log1pOp>("ExpandLog1p", expandNearOne<math::Log1pOp>, isOffTensors)
      .add<math::FPowIOp>("RaiseByFloats", raiseByFloats,
                          [](math::FPowIOp op) { return isa<VectorType>(op.getType()); })
      .add<vector::FMAOp>("InsistOnFusing", insistOnFusing, isHalfFma)
      .add<index::CeilDivSOp>("CeilDivideInArith", divideInArith<arith::CeilDivSIOp>)
      .add<index::FloorDivSOp>("FloorDivideInArith", divideInArith<arith::FloorDivSIOp>)
      .add<scf::IndexSwitchOp>("SwitchOnPosition", switchOnPosition, mayExceed32Bits)
      .add<arith::TruncFOp>("RoundByHand", roundByHand, isRoundedWrongly);
}

} // namespace tilescope
