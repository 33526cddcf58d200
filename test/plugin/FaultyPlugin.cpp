// Passes with the mistakes that `why` has to tell apart. Each works on `arith.subi` and
// `arith.muli`.
#include "test/plugin/SimplePass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/FoldUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <unistd.h>

using namespace mlir;

namespace faulty {

/// Gives `op` a result whose type differs from that of its operands.
static void spoil(Operation *op) {
  op->getResult(0).setType(IntegerType::get(op->getContext(), 7));
}

struct Spoils : OpRewritePattern<arith::SubIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::SubIOp op, PatternRewriter &rewriter) const override {
    spoil(rewriter.replaceOpWithNewOp<arith::AddIOp>(op, op.getLhs(), op.getRhs()));
    return success();
  }
};

struct SpoilsAndDeclines : OpRewritePattern<arith::SubIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::SubIOp op, PatternRewriter &) const override {
    spoil(op);
    return failure();
  }
};

/// Sound in itself: it passes on whatever types it is given.
struct Renames : OpRewritePattern<arith::AddIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::AddIOp op, PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<arith::XOrIOp>(op, op.getType(), op.getLhs(), op.getRhs());
    return success();
  }
};

struct Crashes : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp, PatternRewriter &) const override { std::abort(); }
};

struct Hangs : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp, PatternRewriter &) const override {
    for (;;)
      pause();
  }
};

struct Complains : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &) const override {
    return op.emitError("no products here");
  }
};

/// Sound, and it ends, but it takes its time.
struct Dawdles : OpRewritePattern<arith::SubIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::SubIOp op, PatternRewriter &rewriter) const override {
    usleep(20'000);
    rewriter.replaceOpWithNewOp<arith::AddIOp>(op, op.getLhs(), op.getRhs());
    return success();
  }
};

/// Replaces a value by one of another type, which its users cannot take.
struct Narrows : OpConversionPattern<arith::SubIOp> {
  using OpConversionPattern::OpConversionPattern;
  LogicalResult matchAndRewrite(arith::SubIOp op, OpAdaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<arith::TruncIOp>(op, rewriter.getIntegerType(7), adaptor.getLhs());
    return success();
  }
};

template <class... Patterns>
static FrozenRewritePatternSet patternsFor(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<Patterns...>(root->getContext());
  return patterns;
}

template <class... Patterns>
static LogicalResult walk(Operation *root) {
  walkAndApplyPatterns(root, patternsFor<Patterns...>(root));
  return success();
}

template <class... Patterns>
static LogicalResult convert(Operation *root) {
  ConversionTarget target(*root->getContext());
  target.addLegalOp<arith::AddIOp, arith::TruncIOp>();
  target.addIllegalOp<arith::SubIOp>();
  return applyPartialConversion(ArrayRef(root), target, patternsFor<Patterns...>(root));
}

static void registerPasses() {
  addPass("spoil-then-crash", walk<Spoils, Crashes>);
  addPass("spoil-then-hang", walk<Spoils, Hangs>);
  addPass("spoil-and-decline", walk<SpoilsAndDeclines>);
  addPass("only-hang", walk<Hangs>);
  addPass("dawdle", walk<Dawdles>);
  addPass("narrow-in-conversion", convert<Narrows>);
  addPass("spoil-then-rename", [](Operation *root) {
    return success(succeeded(walk<Spoils>(root)) && succeeded(walk<Renames>(root)));
  });
  addPass("spoil-then-abort", [](Operation *root) -> LogicalResult {
    std::ignore = walk<Spoils>(root);
    std::abort();
  });
  addPass("only-complain",
          [](Operation *root) { return failure(succeeded(walk<Complains>(root))); });
  addPass("spoil-then-complain",
          [](Operation *root) { return failure(succeeded(walk<Spoils, Complains>(root))); });
  addPass("spoil-by-hand-then-rename", [](Operation *root) {
    root->walk([](arith::AddIOp op) { spoil(op); });
    return walk<Renames>(root);
  });
  addPass("fold-with-folder", [](Operation *root) {
    OperationFolder folder(root->getContext());
    root->walk([&](arith::SubIOp op) { std::ignore = folder.tryToFold(op); });
    return success();
  });
}

} // namespace faulty

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "faulty", "1", faulty::registerPasses};
}
