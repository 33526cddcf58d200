// Finds the innermost loops. What they do is read from the machine code, once one is to be shown.
#include "core/base/Error.h"
#include "core/engine/figures/Accumulators.h"
#include "core/engine/figures/FigureReader.h"
#include "core/engine/measure/LoopCards.h"
#include "core/engine/measure/StepOps.h"
#include "core/model/TargetDescriptor.h"
#include "core/model/figures/LoopFigure.h"
#include "passes/common/Search.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

bool multiplies(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return accumulatorOf(op) || holdsTargetWord(name, &TargetDescriptor::matrixProducts) ||
         (name.contains("mul") && computesOnData(op));
}

/// Loops of branches have no op to select, so those that multiply are figures of their function.
void addBranchLoops(Region &region, FigureSink &sink) {
  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&region));
  for (CFGLoop *loop : loops.getLoopsInPreorder()) {
    auto holdsProduct = [](Block *block) {
      return llvm::any_of(llvm::make_pointer_range(*block), multiplies);
    };
    if (!loop->isInnermost() || llvm::none_of(loop->getBlocks(), holdsProduct))
      continue;
    LoopFigure figure;
    for (Block *block : loop->getBlocks())
      figure.branchLines.push_back(sink.printed->lineOf(&block->back()));
    sink.add(figure, formatText("Loop at printed line {0}",
                                sink.printed->lineOf(&loop->getHeader()->front())));
  }
}

void readOp(Operation *op, FigureSink &sink) {
  if (isa<FunctionOpInterface>(op) && llvm::hasNItemsOrMore(op->getRegion(0), 2))
    return addBranchLoops(op->getRegion(0), sink);
  auto isInnerLoop = [&](Operation *inner) {
    return inner != op && isa<LoopLikeOpInterface, linalg::LinalgOp>(inner);
  };
  if (!isa<LoopLikeOpInterface>(op) || anyOp(op, isInnerLoop))
    return;
  LoopFigure figure{{sink.printed->lineOf(op)}};
  if (anyOp(op, llvm::IsaPred<vector::ContractionOp>))
    figure.whyNone = whyNoLoopCard(vector::ContractionOp::getOperationName());
  sink.add(figure, "Innermost loop", anyOp(op, multiplies) ? Interest::Normal : Interest::Detail);
}

Registered<FigureReader> reader({.ofOp = readOp});

} // namespace
} // namespace tilescope
