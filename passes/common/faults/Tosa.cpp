// What the stock lowering of TOSA gets wrong for infinities and NaNs.
#include "passes/common/StockFaults.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilescope {

using Order = arith::CmpFPredicate;

/// The test for NaN, or for a larger element, of the pool or the argmax that `filler` is for.
/// Null unless that op ignores NaNs.
static arith::CmpFOp testThatIgnoresNan(Operation *filler) {
  Operation *filled = isa<tensor::YieldOp>(filler) ? filler->getParentOp() : filler;
  for (Operation *user : filled->getUsers())
    if (auto generic = dyn_cast<linalg::GenericOp>(user))
      for (auto test : generic.getOps<arith::CmpFOp>())
        if (llvm::is_contained({Order::UNO, Order::OGT}, test.getPredicate()))
          return test;
  return nullptr;
}

/// Lets any number replace a NaN that the op starts from, which is its result if there is none.
static void preferAnyNumber(arith::CmpFOp test) {
  IRRewriter rewriter(test);
  if (test.getPredicate() == Order::UNO) {
    test->getBlock()->walk([&](arith::MaximumFOp most) {
      rewriter.setInsertionPoint(most);
      rewriter.replaceOpWithNewOp<arith::MaxNumFOp>(most, most.getLhs(), most.getRhs());
    });
    return;
  }
  Value next = test.getLhs();
  Value wins = arith::CmpFOp::create(rewriter, test.getLoc(), Order::UGT, next, test.getRhs());
  Value isNumber = arith::CmpFOp::create(rewriter, test.getLoc(), Order::ORD, next, next);
  rewriter.replaceOpWithNewOp<arith::AndIOp>(test, wins, isNumber);
}

/// A maximum or a minimum starts from the largest finite float.
static void startFromNeutral(OpOperand *filler) {
  auto start = filler->get().getDefiningOp<arith::ConstantFloatOp>();
  if (!start || !start.value().isLargest())
    return;
  const llvm::fltSemantics &format = start.value().getSemantics();
  if (!APFloat::semanticsHasInf(format))
    return;
  APFloat neutral = APFloat::getInf(format, start.value().isNegative());
  if (arith::CmpFOp test = testThatIgnoresNan(filler->getOwner())) {
    neutral = APFloat::getQNaN(format);
    preferAnyNumber(test);
  }
  start.setValueAttr(FloatAttr::get(start.getType(), neutral));
}

/// A resize rounds a position down but its remainder toward zero, so that a weight is negative
/// before the first pixel.
static void matchQuotient(arith::RemSIOp remainder) {
  auto quotient = dyn_cast_if_present<arith::FloorDivSIOp>(remainder->getPrevNode());
  if (!quotient || !llvm::equal(quotient->getOperands(), remainder->getOperands()))
    return;
  IRRewriter rewriter(remainder);
  Value whole = arith::MulIOp::create(rewriter, remainder.getLoc(), quotient, quotient.getRhs());
  rewriter.replaceOpWithNewOp<arith::SubIOp>(remainder, quotient.getLhs(), whole);
}

/// The ops that may need mending.
static SmallVector<Operation *> suspectsIn(Operation *root) {
  SmallVector<Operation *> suspects;
  root->walk([&](Operation *op) {
    if (isa<linalg::FillOp, tensor::YieldOp, arith::RemSIOp>(op))
      suspects.push_back(op);
  });
  return suspects;
}

llvm::Error mendTosaLowering(Operation *root, function_ref<llvm::Error()> tosaToLinalg) {
  DenseSet<Operation *> programsOwn(llvm::from_range, suspectsIn(root));
  if (llvm::Error error = tosaToLinalg())
    return error;
  for (Operation *op : suspectsIn(root)) {
    if (programsOwn.contains(op))
      continue;
    if (auto remainder = dyn_cast<arith::RemSIOp>(op))
      matchQuotient(remainder);
    else
      startFromNeutral(&op->getOpOperand(0));
  }
  return llvm::Error::success();
}

} // namespace tilescope
