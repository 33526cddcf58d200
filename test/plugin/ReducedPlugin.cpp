// Passes with two faults each, or with one that hides, so that a reducer could lose its way.
#include "test/plugin/SimplePass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <csignal>
#include <random>

using namespace mlir;

namespace reduced {

static bool isFedBySubtraction(Operation *op) {
  return op->getOperand(0).getDefiningOp<arith::SubIOp>();
}

/// The fault that the tests start from. It takes two ops.
template <class Fault>
struct OnProductOfDifference : OpRewritePattern<arith::MulIOp> {
  explicit OnProductOfDifference(MLIRContext *context) : OpRewritePattern(context, 2) {}
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    return isFedBySubtraction(op) ? Fault::strike(op, rewriter) : failure();
  }
};

/// A like fault that takes only one op, and shows once an edit has made its operand an argument.
template <class Fault>
struct OnProductOfArgument : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    return isa<BlockArgument>(op.getLhs()) ? Fault::strike(op, rewriter) : failure();
  }
};

struct Crash {
  static LogicalResult strike(arith::MulIOp, PatternRewriter &) {
    std::raise(SIGSEGV);
    std::abort();
  }
};

struct Error {
  static LogicalResult strike(arith::MulIOp op, PatternRewriter &) {
    op->getParentOp()->setAttr("failed", UnitAttr::get(op.getContext()));
    return op.emitError("no products here");
  }
};

struct Miscompile {
  static LogicalResult strike(arith::MulIOp op, PatternRewriter &rewriter) {
    rewriter.replaceOpWithNewOp<arith::AddIOp>(op, op.getLhs(), op.getRhs());
    return success();
  }
};

template <class Fault>
static LogicalResult twoFaults(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<OnProductOfDifference<Fault>, OnProductOfArgument<Fault>>(root->getContext());
  walkAndApplyPatterns(root, std::move(patterns));
  return failure(root->walk([](Operation *op) {
                       return op->hasAttr("failed") ? WalkResult::interrupt()
                                                    : WalkResult::advance();
                     })
                     .wasInterrupted());
}

static void registerPasses() {
  addPass("two-crashes", twoFaults<Crash>);
  addPass("two-errors", twoFaults<Error>);
  addPass("two-miscompiles", twoFaults<Miscompile>);
  addPass("crash-sometimes", [](Operation *root) {
    bool unlucky = std::random_device()() % 6 == 0;
    root->walk([&](arith::MulIOp) {
      if (unlucky)
        std::abort();
    });
    return success();
  });
  addPass("crash-on-load", [](Operation *root) {
    root->walk([](Operation *op) {
      if (op->getName().getStringRef() == "memref.load" &&
          matchPattern(op->getOperands().back(), m_Constant()))
        std::abort();
    });
    return success();
  });
  addPass("warn-of-products", [](Operation *root) {
    root->walk([](arith::MulIOp op) { op.emitWarning("a product of 2 values"); });
    return success();
  });
}

} // namespace reduced

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "reduced", "1", reduced::registerPasses};
}
