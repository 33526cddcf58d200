// Passes with the mistakes that `why` has to tell apart. Each works on `arith.subi` and
// `arith.muli`.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"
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

using Body = LogicalResult (*)(Operation *);

struct FaultyPass : PassWrapper<FaultyPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyPass)
  FaultyPass(StringRef flag, Body body) : flag(flag), body(body) {}
  StringRef getArgument() const override { return flag; }
  void runOnOperation() override {
    if (failed(body(getOperation())))
      signalPassFailure();
  }
  StringRef flag;
  Body body;
};

static void add(StringRef flag, Body body) {
  registerPass([=] { return std::make_unique<FaultyPass>(flag, body); });
}

static void registerPasses() {
  add("spoil-then-crash", walk<Spoils, Crashes>);
  add("spoil-then-hang", walk<Spoils, Hangs>);
  add("spoil-and-decline", walk<SpoilsAndDeclines>);
  add("only-hang", walk<Hangs>);
  add("dawdle", walk<Dawdles>);
  add("narrow-in-conversion", convert<Narrows>);
  add("spoil-then-rename", [](Operation *root) {
    return success(succeeded(walk<Spoils>(root)) && succeeded(walk<Renames>(root)));
  });
  add("spoil-then-abort", [](Operation *root) -> LogicalResult {
    std::ignore = walk<Spoils>(root);
    std::abort();
  });
  add("only-complain", [](Operation *root) { return failure(succeeded(walk<Complains>(root))); });
  add("spoil-then-complain",
      [](Operation *root) { return failure(succeeded(walk<Spoils, Complains>(root))); });
  add("spoil-by-hand-then-rename", [](Operation *root) {
    root->walk([](arith::AddIOp op) { spoil(op); });
    return walk<Renames>(root);
  });
  add("fold-with-folder", [](Operation *root) {
    OperationFolder folder(root->getContext());
    root->walk([&](arith::SubIOp op) { std::ignore = folder.tryToFold(op); });
    return success();
  });
}

} // namespace faulty

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "faulty", "1", faulty::registerPasses};
}
