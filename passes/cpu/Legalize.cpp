// The steps that deal with whatever surrounds a kernel. Each runs a stock pass only where the
// module holds an op that needs it, which keeps a preset's timeline short.
#include "passes/common/Async.h"
#include "passes/common/DynamicSplits.h"
#include "passes/common/Product.h"
#include "passes/common/Search.h"
#include "passes/common/Softmax.h"
#include "passes/common/StockFaults.h"
#include "passes/common/TilePass.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

struct StockLowering {
  /// Prefixes of the names of the ops that need it.
  std::vector<StringRef> ops;
  StringRef pipeline;
  bool (*when)(Operation *) = nullptr;
};

llvm::Error runWhereNeeded(Operation *root, ArrayRef<StockLowering> lowerings) {
  for (const StockLowering &lowering : lowerings) {
    auto needsIt = [&](Operation *op) {
      StringRef name = op->getName().getStringRef();
      bool named = llvm::any_of(lowering.ops, [&](StringRef of) { return name.starts_with(of); });
      return named && (!lowering.when || lowering.when(op));
    };
    if (anyOp(root, needsIt))
      if (llvm::Error error = runStockPasses(root, lowering.pipeline))
        return error;
  }
  return llvm::Error::success();
}

bool isElementwiseOnTensors(Operation *op) {
  return OpTrait::hasElementwiseMappableTraits(op) && givesTensor(op);
}

constexpr StringRef beforeTosaToLinalg =
    "tosa-to-scf,tosa-to-mlprogram,"
    "func.func(tosa-optional-decompositions,tosa-infer-shapes,tosa-make-broadcastable)";
constexpr StringRef tosaToLinalg = "func.func(tosa-to-linalg-named,tosa-to-linalg)";
constexpr StringRef afterTosaToLinalg =
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor,canonicalize";

llvm::Error lowerTosa(Operation *root) {
  if (!anyOp(root, [](Operation *op) { return op->getName().getDialectNamespace() == "tosa"; }))
    return llvm::Error::success();
  if (llvm::Error error = runStockPasses(root, beforeTosaToLinalg))
    return error;
  if (llvm::Error error =
          mendTosaLowering(root, [&] { return runStockPasses(root, tosaToLinalg); }))
    return error;
  return runStockPasses(root, afterTosaToLinalg);
}

const StockLowering frontEnds[] = {
    {{"quant."}, "func.func(lower-quant-ops),strip-func-quant-types,canonicalize"},
    {{"shape."},
     "func.func(shape-to-shape-lowering),convert-shape-constraints,convert-shape-to-std,"
     "canonicalize"},
    {{"sparse_tensor."}, "linalg-generalize-named-ops,sparsification-and-bufferization"},
    {{"arith.", "math.", "complex."}, "convert-elementwise-to-linalg", isElementwiseOnTensors},
    {{"affine.for", "affine.if"}, "lower-affine", givesTensor},
    {{"vector.mask"}, "func.func(lower-vector-mask)"},
};

struct Legalize : TilePass<Legalize> {
  static constexpr llvm::StringLiteral argument = "tile-legalize";
  static constexpr llvm::StringLiteral description =
      "Drops transform scripts and turns TOSA, softmax and arithmetic on tensors into plain "
      "linalg. The later steps then have one form of computation to deal with.";

  void getDependentDialects(DialectRegistry &registry) const override {
    insertTileDialects(registry);
    for (StringRef pipeline : {beforeTosaToLinalg, tosaToLinalg, afterTosaToLinalg})
      insertDialectsOf(pipeline, registry);
    for (const StockLowering &lowering : frontEnds)
      insertDialectsOf(lowering.pipeline, registry);
  }

  llvm::Error apply() {
    dropTransformScripts();
    flattenModules();
    markUserBuffers();
    if (llvm::Error error = lowerTosa(getOperation()))
      return error;
    if (llvm::Error error = runWhereNeeded(getOperation(), frontEnds))
      return error;
    if (llvm::Error error = avoidStockFaults(getOperation()))
      return error;
    return Rewrites(getOperation())
        .add<linalg::SoftmaxOp>("DecomposeSoftmax", decomposeSoftmax)
        .add<math::FmaOp>("SplitAccumulatingFma", splitFma, accumulatesProduct)
        .apply();
  }

  /// Whether it is the step of a sum of products, which may be taken in any order and unfused.
  static bool accumulatesProduct(math::FmaOp fma) {
    auto op = dyn_cast<linalg::LinalgOp>(fma->getParentOp());
    return op && resemblesProduct(op) && !fma->hasAttr("roundingmode") &&
           fma.getC() == op.getRegionOutputArgs().front() &&
           op.getBlock()->getTerminator()->getOperand(0) == fma.getResult();
  }

  static void splitFma(math::FmaOp fma, PatternRewriter &rewriter) {
    Value product = arith::MulFOp::create(rewriter, fma.getLoc(), fma.getA(), fma.getB());
    rewriter.replaceOpWithNewOp<arith::AddFOp>(fma, fma.getC(), product);
  }

  static llvm::Error decomposeSoftmax(linalg::SoftmaxOp op, PatternRewriter &rewriter) {
    if (op.hasPureBufferSemantics()) {
      decomposeOnBuffers(op, rewriter);
      return llvm::Error::success();
    }
    if (!op.hasPureTensorSemantics())
      return makeError("one operand is a tensor, and the other a buffer");
    FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
    if (failed(results))
      return makeError("MLIR cannot decompose it");
    rewriter.replaceOp(op, *results);
    return llvm::Error::success();
  }

  void dropTransformScripts() {
    getOperation()->walk<WalkOrder::PreOrder>([](Operation *op) {
      if (!isa_and_nonnull<transform::TransformDialect>(op->getDialect()))
        return WalkResult::advance();
      op->erase();
      return WalkResult::skip();
    });
    getOperation()->walk([](ModuleOp module) {
      module->removeAttr(transform::TransformDialect::kWithNamedSequenceAttrName);
    });
  }

  /// Bufferization does not look inside a nested module.
  void flattenModules() {
    getOperation()->walk([&](ModuleOp module) {
      auto parent = dyn_cast_or_null<ModuleOp>(module->getParentOp());
      if (module == getOperation() || !parent ||
          (module.getName() && !SymbolTable::symbolKnownUseEmpty(module, parent)))
        return;
      for (auto symbol : module.getOps<SymbolOpInterface>())
        if (Operation *other = symbol->hasAttr(SymbolTable::getSymbolAttrName())
                                   ? SymbolTable::lookupSymbolIn(parent, symbol.getNameAttr())
                                   : nullptr;
            other && other != module)
          return;
      parent.getBody()->getOperations().splice(module->getIterator(),
                                               module.getBody()->getOperations());
      module.erase();
    });
  }

  /// After bufferization, a buffer that the user returns looks like one that stands for a tensor.
  /// Only the second may be copied or freed on the way out.
  void markUserBuffers() {
    getOperation()->walk([](func::FuncOp function) {
      if (llvm::any_of(function.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
        function->setAttr("tile.returns_user_buffer", UnitAttr::get(function.getContext()));
    });
  }
};

bool convertsBf16(Operation *op) {
  return getElementTypeOrSelf(op->getOperand(0)).isBF16() ||
         getElementTypeOrSelf(op->getResult(0)).isBF16();
}

const StockLowering withoutLlvmForm[] = {
    {{"bufferization."}, "convert-bufferization-to-memref"},
    {{"memref.realloc"}, "expand-realloc"},
    {{"memref.reshape"}, "memref-expand"},
    {{"complex."}, "convert-complex-to-standard"},
    {{"affine.delinearize_index", "affine.linearize_index"}, "affine-expand-index-ops"},
    {{"vector.multi_reduction"}, "func.func(lower-vector-multi-reduction)"},
    {{"math.ipowi"}, "convert-math-to-funcs"},
    {{"math.erf", "math.cbrt", "math.acosh", "math.asinh", "math.atanh"},
     "math-extend-to-supported-types,convert-math-to-llvm,convert-math-to-libm"},
    {{"arith.scaling"}, "arith-expand"},
};

/// Without the instruction, LLVM calls a library function for each element.
const StockLowering bf16InF32{{"arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.m"},
                              "arith-emulate-unsupported-floats{source-types=bf16 target-type=f32}",
                              convertsBf16};

struct ExpandOps : TilePass<ExpandOps> {
  static constexpr llvm::StringLiteral argument = "tile-expand-ops";
  static constexpr llvm::StringLiteral description =
      "Expands the ops that have no counterpart in LLVM, such as math.erf, complex arithmetic and "
      "memref.realloc. The conversion to LLVM would leave them behind.";

  Option<bool> nativeBf16{*this, "native-bf16",
                          llvm::cl::desc("Whether the CPU can round f32 to bf16")};

  void getDependentDialects(DialectRegistry &registry) const override {
    insertTileDialects(registry);
    // What the async passes make.
    registry.insert<cf::ControlFlowDialect, func::FuncDialect, LLVM::LLVMDialect>();
    for (const StockLowering &lowering : withoutLlvmForm)
      insertDialectsOf(lowering.pipeline, registry);
  }

  llvm::Error apply() {
    for (const std::string &pass : asyncPasses(getOperation(), /*optimizeCounts=*/true))
      if (llvm::Error error = runStockPasses(getOperation(), pass))
        return error;
    if (llvm::Error error =
            Rewrites(getOperation())
                .add<memref::CopyOp>("CopyStridedByLoops", copyByLoops, isStridedCopy)
                .apply())
      return error;
    if (llvm::Error error = avoidStockFaults(getOperation()))
      return error;
    if (llvm::Error error = refuseStockFaults(getOperation()))
      return error;
    if (llvm::Error error = runWhereNeeded(getOperation(), withoutLlvmForm))
      return error;
    if (llvm::Error error =
            nativeBf16 ? llvm::Error::success() : runWhereNeeded(getOperation(), bf16InF32))
      return error;
    // Not `arith-expand`, which also makes minima and maxima blind to the sign of a zero.
    Rewrites rewrites(getOperation());
    arith::populateCeilFloorDivExpandOpsPatterns(
        rewrites.setFor<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>());
    vector::populateVectorScanLoweringPatterns(rewrites.setFor<vector::ScanOp>());
    // Also an extension: LLVM holds a bf16 as an f32 between blocks, and rounds it back by a call.
    if (!nativeBf16)
      arith::populateExpandBFloat16Patterns(rewrites.setFor<arith::ExtFOp, arith::TruncFOp>());
    return rewrites.add<memref::AllocaScopeOp>("InlineAllocaScope", inlineScope)
        .add<memref::ExpandShapeOp>("SplitByStrides", splitByStrides, splitsIntoSeveralDynamic)
        .apply();
  }

  /// The conversion to LLVM would call a function that moves one element at a time.
  static bool isStridedCopy(memref::CopyOp copy) {
    auto source = dyn_cast<MemRefType>(copy.getSource().getType()),
         target = dyn_cast<MemRefType>(copy.getTarget().getType());
    auto isOnePiece = [](MemRefType type) {
      return type.getLayout().isIdentity() || memref::isStaticShapeAndContiguousRowMajor(type);
    };
    return source && target && source.getElementType().isSignlessIntOrFloat() &&
           !(isOnePiece(source) && isOnePiece(target));
  }

  static void copyByLoops(memref::CopyOp copy, PatternRewriter &rewriter) {
    Location loc = copy.getLoc();
    auto ends = getValueOrCreateConstantIndexOp(
        rewriter, loc, memref::getMixedSizes(rewriter, loc, copy.getSource()));
    SmallVector<Value> starts(ends.size(), arith::ConstantIndexOp::create(rewriter, loc, 0)),
        steps(ends.size(), arith::ConstantIndexOp::create(rewriter, loc, 1));
    scf::buildLoopNest(rewriter, loc, starts, ends, steps,
                       [&](OpBuilder &inner, Location, ValueRange at) {
                         Value element = memref::LoadOp::create(inner, loc, copy.getSource(), at);
                         memref::StoreOp::create(inner, loc, element, copy.getTarget(), at);
                       });
    rewriter.eraseOp(copy);
  }

  /// A scope holds one block, so the loops inside it could not become branches.
  static void inlineScope(memref::AllocaScopeOp scope, PatternRewriter &rewriter) {
    Block &body = scope.getBodyRegion().front();
    Operation *exit = body.getTerminator();
    if (anyOp(scope, llvm::IsaPred<memref::AllocaOp>)) {
      Value stack = LLVM::StackSaveOp::create(rewriter, scope.getLoc(),
                                              LLVM::LLVMPointerType::get(scope.getContext()));
      rewriter.setInsertionPoint(exit);
      LLVM::StackRestoreOp::create(rewriter, scope.getLoc(), stack);
    }
    rewriter.inlineBlockBefore(&body, scope);
    rewriter.replaceOp(scope, exit->getOperands());
    rewriter.eraseOp(exit);
  }
};

PassRegistration<Legalize> legalize;
PassRegistration<ExpandOps> expandOps;

} // namespace
} // namespace tilescope
