// TOSA's maxima and minima, whose stock lowering starts from the largest finite float.
#include "passes/common/StockFaults.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilescope {

using Order = arith::CmpFPredicate;

/// The operands that say what a tensor is filled or padded with.
static SmallVector<OpOperand *> fillersIn(Operation *root) {
  SmallVector<OpOperand *> fillers;
  root->walk([&](Operation *op) {
    if (isa<linalg::FillOp, tensor::YieldOp>(op))
      fillers.push_back(&op->getOpOperand(0));
  });
  return fillers;
}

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

llvm::Error mendTosaExtremes(Operation *root, function_ref<llvm::Error()> tosaToLinalg) {
  DenseSet<OpOperand *> programsOwn(llvm::from_range, fillersIn(root));
  if (llvm::Error error = tosaToLinalg())
    return error;
  for (OpOperand *filler : fillersIn(root)) {
    auto start = filler->get().getDefiningOp<arith::ConstantFloatOp>();
    if (!start || programsOwn.contains(filler) || !start.value().isLargest())
      continue;
    const llvm::fltSemantics &format = start.value().getSemantics();
    if (!APFloat::semanticsHasInf(format))
      continue;
    APFloat neutral = APFloat::getInf(format, start.value().isNegative());
    if (arith::CmpFOp test = testThatIgnoresNan(filler->getOwner())) {
      neutral = APFloat::getQNaN(format);
      preferAnyNumber(test);
    }
    start.setValueAttr(FloatAttr::get(start.getType(), neutral));
  }
  return llvm::Error::success();
}

} // namespace tilescope
