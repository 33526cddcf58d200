#include "core/base/Error.h"
#include "core/engine/figures/Accumulators.h"
#include "core/engine/figures/FigureReader.h"
#include "core/model/TargetDescriptor.h"
#include "core/model/figures/KernelFigures.h"
#include "passes/common/Search.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Scalar products of indices and of 64-bit integers are taken for address arithmetic.
bool isPlainProduct(Operation *op) {
  if (isa<arith::MulIOp, LLVM::MulOp>(op))
    return !op->getResult(0).getType().isIndex() && !op->getResult(0).getType().isInteger(64);
  return isa<arith::MulFOp, LLVM::FMulOp>(op);
}

/// Whether `op` takes the even or odd ones of integer products. With the sum of the two, LLVM makes
/// one `vpmaddwd` of all that.
bool splitsProducts(Operation *op) {
  return isa_and_nonnull<vector::DeinterleaveOp, LLVM::ShuffleVectorOp>(op) &&
         isa_and_nonnull<arith::MulIOp, LLVM::MulOp>(op->getOperand(0).getDefiningOp());
}

/// A product, or the sum of neighbouring products.
bool isProductTerm(Operation *op) {
  return op && (isPlainProduct(op) || (isa<arith::AddIOp, LLVM::AddOp>(op) &&
                                       splitsProducts(op->getOperand(0).getDefiningOp())));
}

std::optional<LoopFigure::Work> workOf(Operation *op) {
  if (splitsProducts(op))
    return std::nullopt;
  StringRef name = instructionName(op);
  bool isMatrixProduct =
      name.ends_with(".outerproduct") || holdsTargetWord(name, &TargetDescriptor::matrixProducts);
  if (accumulatorOf(op) || isPlainProduct(op) || isMatrixProduct)
    return LoopFigure::Multiplies;
  if (auto shuffle = dyn_cast<LLVM::ShuffleVectorOp>(op);
      shuffle && llvm::all_equal(shuffle.getMask()))
    return std::nullopt; // A broadcast.
  auto named = [&](std::initializer_list<StringRef> parts) {
    return llvm::any_of(parts, [&](StringRef part) { return name.contains(part); });
  };
  if (named({"load", "transfer_read", "gather", "bcst", "indexed_to_f32", "vcvtnee", "vcvtneo",
             ".ld1"}) ||
      name == "tensor.extract")
    return LoopFigure::Loads;
  if (named({"store", "transfer_write", "scatter", ".st1"}) || name == "tensor.insert")
    return LoopFigure::Stores;
  if (named({"shuffle", "interleave", "vector.transpose"}))
    return LoopFigure::Shuffles;
  return std::nullopt;
}

/// The value to which `op` adds a product, or null.
Value summandOf(Operation *op) {
  if (OpOperand *sum = accumulatorOf(op))
    return sum->get();
  if (isa<arith::AddFOp, arith::AddIOp, LLVM::FAddOp, LLVM::AddOp>(op))
    for (unsigned side : {1, 0})
      if (isProductTerm(op->getOperand(side).getDefiningOp()))
        return op->getOperand(1 - side);
  return nullptr;
}

class LoopReader {
public:
  LoopReader(ArrayRef<Block *> body, const PrintedModule &printed) : printed(printed) {
    for (Block *block : body)
      block->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.insert(op); });
    for (Operation *op : ops) {
      count(op);
      if (Value summand = summandOf(op))
        traceAccumulator(summand);
    }
  }

  LoopFigure figure;

private:
  void count(Operation *op) {
    if (isa<memref::AllocaOp, LLVM::AllocaOp>(op) && !figure.allocaLine)
      figure.allocaLine = printed.lineOf(op);
    std::optional<LoopFigure::Work> work = workOf(op);
    if (!work)
      return;
    std::vector<LoopFigure::Tally> &tallies = figure.work[*work];
    auto found = std::ranges::find(tallies, instructionName(op), &LoopFigure::Tally::op);
    if (found == tallies.end())
      tallies.push_back({instructionName(op).str(), 1, printed.lineOf(op)});
    else
      ++found->count;
  }

  /// Follows a sum back to where this iteration gets it from.
  void traceAccumulator(Value sum) {
    while (seen.insert(sum).second) {
      Operation *source = sum.getDefiningOp();
      if (!source) {
        figure.carried += ops.contains(&sum.getParentBlock()->front());
      } else if (ops.contains(source) && workOf(source) == LoopFigure::Loads) {
        if (!figure.reloaded++)
          figure.reloadLine = printed.lineOf(source);
      } else if (ops.contains(source) &&
                 (isReshaping(source) || workOf(source) == LoopFigure::Shuffles)) {
        sum = source->getOperand(0);
      }
    }
  }

  const PrintedModule &printed;
  SetVector<Operation *> ops;
  DenseSet<Value> seen;
};

void addLoop(ArrayRef<Block *> body, std::string title, FigureSink &sink, bool onlyKernels) {
  LoopFigure figure = LoopReader(body, *sink.printed).figure;
  bool isKernel = figure.total(LoopFigure::Multiplies) > 0;
  if (isKernel || !onlyKernels)
    sink.add(figure, std::move(title), isKernel ? Interest::Normal : Interest::Detail);
}

/// Loops of branches have no op to select, so those that multiply are figures of their function.
void addBranchLoops(Region &region, FigureSink &sink) {
  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&region));
  for (CFGLoop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost())
      addLoop(loop->getBlocks(),
              formatText("Loop at line {0}", sink.printed->lineOf(&loop->getHeader()->front())),
              sink, true);
}

void readOp(Operation *op, FigureSink &sink) {
  if (isa<FunctionOpInterface>(op) && llvm::hasNItemsOrMore(op->getRegion(0), 2))
    return addBranchLoops(op->getRegion(0), sink);
  if (!isa<LoopLikeOpInterface>(op))
    return;
  auto isInnerLoop = [&](Operation *inner) {
    return inner != op && isa<LoopLikeOpInterface, linalg::LinalgOp>(inner);
  };
  if (anyOp(op, isInnerLoop))
    return;
  SmallVector<Block *> body;
  for (Region &region : op->getRegions())
    llvm::append_range(body, llvm::make_pointer_range(region));
  addLoop(body, "Innermost loop", sink, false);
}

Registered<FigureReader> reader({.ofOp = readOp});

} // namespace
} // namespace tilescope
