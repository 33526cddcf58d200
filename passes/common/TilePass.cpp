#include "passes/common/TilePass.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/FoldUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilescope {

void insertTileDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect, bufferization::BufferizationDialect,
                  linalg::LinalgDialect, memref::MemRefDialect, scf::SCFDialect,
                  tensor::TensorDialect, ub::UBDialect, vector::VectorDialect>();
}

struct Rewrites::FunctionPattern : RewritePattern {
  FunctionPattern(MLIRContext *context, Filter wanted, Function rewrite)
      : RewritePattern(MatchAnyOpTypeTag(), 0, context), wanted(std::move(wanted)),
        rewrite(std::move(rewrite)) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (!wanted(op))
      return failure();
    if (llvm::Error reason = rewrite(op, rewriter))
      return rewriter.notifyMatchFailure(op, llvm::toString(std::move(reason)));
    return success();
  }

  Filter wanted;
  Function rewrite;
};

Rewrites &Rewrites::addPattern(StringRef name, const Filter &wanted, Function rewrite) {
  filters.push_back(wanted);
  auto pattern = std::make_unique<FunctionPattern>(root->getContext(), wanted, std::move(rewrite));
  pattern->setDebugName(name);
  patterns.add(std::move(pattern));
  return *this;
}

/// Drops the new ops that came to nothing, and gathers the new constants at the function's start.
static void tidyNewOps(Operation *root, const DenseSet<Operation *> &old) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (!old.contains(op) && isOpTriviallyDead(op))
      op->erase();
  });
  OperationFolder folder(root->getContext());
  root->walk([&](arith::ConstantOp constant) {
    if (!old.contains(constant) && constant.getType().isIntOrIndexOrFloat())
      folder.insertKnownConstant(constant);
  });
}

namespace {
/// A new op may get the address of an erased one.
struct ForgetErased : RewriterBase::Listener {
  explicit ForgetErased(DenseSet<Operation *> &ops) : ops(ops) {}
  void notifyOperationErased(Operation *op) override { ops.erase(op); }
  DenseSet<Operation *> &ops;
};
} // namespace

llvm::Error Rewrites::apply(Order order) {
  SmallVector<Operation *> ops;
  DenseSet<Operation *> old;
  root->walk([&](Operation *op) {
    old.insert(op);
    if (op != root && llvm::any_of(filters, [&](const Filter &wanted) { return wanted(op); }))
      ops.push_back(op);
  });
  // The driver takes its ops from the back.
  if (order == Order::ProducersFirst)
    std::ranges::reverse(ops);
  ForgetErased listener(old);
  GreedyRewriteConfig config;
  config.setListener(&listener)
      .setStrictness(GreedyRewriteStrictness::ExistingOps)
      .enableFolding(false);
  bool changed = false;
  if (failed(applyOpPatternsGreedily(ops, std::move(patterns), config, &changed)))
    return makeError("the patterns did not converge");
  if (changed)
    tidyNewOps(root, old);
  return llvm::Error::success();
}

static llvm::SetVector<Operation *> producersOf(Operation *op) {
  llvm::SetVector<Operation *> producers;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (Operation *producer = operand.getDefiningOp(); producer && !op->isAncestor(producer))
        producers.insert(producer);
  });
  return producers;
}

static void prune(RewriterBase &rewriter, llvm::SetVector<Operation *> candidates) {
  while (!candidates.empty()) {
    Operation *op = candidates.pop_back_val();
    if (!isOpTriviallyDead(op))
      continue;
    candidates.set_union(producersOf(op));
    rewriter.eraseOp(op);
  }
}

void eraseIfDead(RewriterBase &rewriter, Operation *op) {
  llvm::SetVector<Operation *> candidates;
  candidates.insert(op);
  prune(rewriter, std::move(candidates));
}

void replaceAndPrune(RewriterBase &rewriter, Operation *op, ValueRange values) {
  llvm::SetVector<Operation *> producers = producersOf(op);
  rewriter.replaceOp(op, values);
  prune(rewriter, std::move(producers));
}

void keepRolled(Operation *loop, PatternRewriter &rewriter) {
  Attribute rolled =
      parseAttribute("#llvm.loop_annotation<unroll = <disable = true>>", loop->getContext());
  rewriter.modifyOpInPlace(loop, [&] { loop->setAttr(loopAnnotationName, rolled); });
}

llvm::Error runStockPasses(Operation *root, StringRef pipeline) {
  PassManager manager(root->getName());
  manager.enableVerifier(false);
  if (failed(parsePassPipeline(pipeline, manager)) || failed(manager.run(root)))
    return makeError("failed in {0}", pipeline);
  return llvm::Error::success();
}

void insertDialectsOf(StringRef pipeline, DialectRegistry &registry) {
  OpPassManager manager(ModuleOp::getOperationName());
  if (succeeded(parsePassPipeline(pipeline, manager)))
    manager.getDependentDialects(registry);
}

} // namespace tilescope
