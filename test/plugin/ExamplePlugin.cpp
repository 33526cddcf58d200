// A small plugin with a dialect and passes, as `mlir-opt` and Tilescope both load it:
//
//     tilescope why file.mlir -p example-lower \
//         --load-dialect-plugin libexample-plugin.so --load-pass-plugin libexample-plugin.so
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace example {

/// `%y = "example.double"(%x) : (i32) -> i32`
struct DoubleOp : Op<DoubleOp, OpTrait::OneOperand, OpTrait::OneResult> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DoubleOp)
  using Op::Op;
  static StringRef getOperationName() { return "example.double"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct ExampleDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExampleDialect)
  static StringRef getDialectNamespace() { return "example"; }
  explicit ExampleDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ExampleDialect>()) {
    addOperations<DoubleOp>();
  }
};

struct DoubleToAdd : OpRewritePattern<DoubleOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(DoubleOp op, PatternRewriter &rewriter) const override {
    if (!op.getOperand().getType().isInteger())
      return rewriter.notifyMatchFailure(op, "only integers are doubled");
    rewriter.replaceOpWithNewOp<arith::AddIOp>(op, op.getOperand(), op.getOperand());
    return success();
  }
};

/// A mistake that is easy to make: the result matches again, so the pass never ends.
struct SwapOperands : OpRewritePattern<arith::SubIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::SubIOp op, PatternRewriter &rewriter) const override {
    rewriter.modifyOpInPlace(op, [&] { op->setOperands({op.getRhs(), op.getLhs()}); });
    return success();
  }
};

template <class Pattern>
struct PatternPass : PassWrapper<PatternPass<Pattern>, OperationPass<>> {
  explicit PatternPass(StringRef flag) : flag(flag) {}
  StringRef getArgument() const override { return flag; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }
  void runOnOperation() override {
    RewritePatternSet patterns(&this->getContext());
    patterns.add<Pattern>(&this->getContext());
    if (failed(applyPatternsGreedily(this->getOperation(), std::move(patterns))))
      this->signalPassFailure();
  }
  StringRef flag;
};

} // namespace example

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "example", "1",
          [](DialectRegistry *registry) { registry->insert<example::ExampleDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  using namespace example;
  return {MLIR_PLUGIN_API_VERSION, "example", "1", [] {
            registerPass(
                [] { return std::make_unique<PatternPass<DoubleToAdd>>("example-lower"); });
            registerPass(
                [] { return std::make_unique<PatternPass<SwapOperands>>("example-restless"); });
          }};
}
