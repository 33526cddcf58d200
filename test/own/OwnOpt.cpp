// An opt tool with the example plugin built in, a few stock passes, and a wrong one.
#include "test/plugin/SimplePass.h"

#include "mlir/Conversion/VectorToAMX/VectorToAMX.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace {

struct NegateBySubtracting : OpRewritePattern<arith::NegFOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::NegFOp op, PatternRewriter &rewriter) const override {
    Value zero = arith::ConstantOp::create(rewriter, op.getLoc(), rewriter.getF32FloatAttr(-0.0F));
    rewriter.replaceOpWithNewOp<arith::SubFOp>(op, zero, op.getOperand());
    return success();
  }
};

/// Wrong on purpose.
struct MaximumAsMinimum : OpRewritePattern<arith::MaximumFOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MaximumFOp op, PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<arith::MinimumFOp>(op, op.getLhs(), op.getRhs());
    return success();
  }
};

RewritePatternSet ownPatterns(MLIRContext *context) {
  RewritePatternSet patterns(context);
  patterns.add<NegateBySubtracting, MaximumAsMinimum>(context);
  return patterns;
}

LogicalResult convert(Operation *root) {
  ConversionTarget target(*root->getContext());
  target.addLegalDialect<arith::ArithDialect>();
  target.addIllegalOp<arith::NegFOp, arith::MaximumFOp>();
  return applyPartialConversion(root, target, ownPatterns(root->getContext()));
}

} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<arith::ArithDialect, func::FuncDialect, vector::VectorDialect>();
  mlirGetDialectPluginInfo().registerDialectRegistryCallbacks(&registry);
  mlirGetPassPluginInfo().registerPassRegistryCallbacks();
  registerPass([] { return createCanonicalizerPass(); });
  registerPass([] { return createConvertVectorToAMX(); });
  addPass("own-simplify", [](Operation *root) {
    return applyPatternsGreedily(root, ownPatterns(root->getContext()));
  });
  addPass("own-convert", convert);
  return asMainReturnCode(MlirOptMain(argc, argv, "own-opt", registry));
}
