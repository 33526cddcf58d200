// Arithmetic that stock passes lower to other values.
#include "passes/common/Elements.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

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

/// Those of `arith` are lowered rightly for the least integer too.
template <class ArithOp>
void divideInArith(Operation *op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ArithOp>(op, op->getOperand(0), op->getOperand(1));
}

bool hasRoundingMode(arith::TruncFOp op) {
  return op.getRoundingmode() && isOffTensors(op) &&
         isa<Float16Type, BFloat16Type, Float32Type>(getElementTypeOrSelf(op.getType()));
}

/// Rounds to the nearest, and then takes the neighbour where the mode wants the other side.
void roundByHand(arith::TruncFOp op, PatternRewriter &rewriter) {
  using Mode = arith::RoundingMode;
  Formula f(op, rewriter);
  Value x = op.getIn(), nearest = f.make<arith::TruncFOp>(op.getType(), x);
  Type integers = f.getIntegerType(getElementTypeOrSelf(nearest).getIntOrFloatBitWidth());
  if (auto vector = dyn_cast<VectorType>(op.getType()))
    integers = vector.clone(integers);
  auto neighbour = [&](int64_t steps) {
    Value bits = f.make<arith::AddIOp>(f.make<arith::BitcastOp>(integers, nearest),
                                       createScalarOrSplatConstant(f, f.getLoc(), integers, steps));
    return f.make<arith::BitcastOp>(op.getType(), bits);
  };
  auto widened = [&](Value narrow) { return f.make<arith::ExtFOp>(x.getType(), narrow); };
  Value larger = neighbour(1), smaller = neighbour(-1), rounded = widened(nearest);
  Value isPositive = f.holds(x, Order::OGT, f.number(x.getType(), 0)), isOff, other;
  switch (*op.getRoundingmode()) {
  case Mode::to_nearest_even:
    return rewriter.replaceOp(op, nearest);
  case Mode::upward:
    isOff = f.holds(rounded, Order::OLT, x);
    other = f.choose(isPositive, larger, smaller);
    break;
  case Mode::downward:
    isOff = f.holds(rounded, Order::OGT, x);
    other = f.choose(isPositive, smaller, larger);
    break;
  case Mode::toward_zero:
    isOff = f.holds(f.make<math::AbsFOp>(rounded), Order::OGT, f.make<math::AbsFOp>(x));
    other = smaller;
    break;
  case Mode::to_nearest_away:
    isOff = f.holds(f.make<arith::SubFOp>(x, rounded), Order::OEQ,
                    f.make<arith::SubFOp>(widened(larger), x));
    other = larger;
    break;
  }
  rewriter.replaceOp(op, f.choose(isOff, other, nearest));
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
      .add<index::CeilDivSOp>("CeilDivideInArith", divideInArith<arith::CeilDivSIOp>)
      .add<index::FloorDivSOp>("FloorDivideInArith", divideInArith<arith::FloorDivSIOp>)
      .add<scf::IndexSwitchOp>("SwitchOnPosition", switchOnPosition, mayExceed32Bits)
      .add<arith::TruncFOp>("RoundByHand", roundByHand, hasRoundingMode);
}

} // namespace tilescope
