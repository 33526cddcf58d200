#include "core/engine/execute/Lowering.h"

#include "core/base/Error.h"
#include "core/engine/Diagnostics.h"
#include "core/engine/Pipelines.h"
#include "core/engine/execute/PlainOps.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/model/LineText.h"
#include "passes/common/Async.h"
#include "passes/common/DynamicSplits.h"
#include "passes/common/Search.h"
#include "passes/common/Softmax.h"
#include "passes/common/StockFaults.h"

#include "llvm/IR/Module.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

std::string onLine(const SourcePosition &at) {
  return at.line ? " (" + lineText(at.line, unlessInput(at.file)) + ")" : "";
}

llvm::Error firstError(const DiagnosticCollector &collector, StringRef otherwise) {
  for (const Diagnostic &diagnostic : collector.diagnostics())
    if (diagnostic.severity == Severity::Error) {
      // MLIR leaves the op's name to a note where the message lacks it.
      StringRef message = StringRef(diagnostic.message).split('\n').first.take_front(300), op;
      for (StringRef note : diagnostic.notes)
        if (note.contains("see current operation"))
          op = note.split('"').second.split('"').first;
      return makeError("{0}{1}{2}", message.contains(op) ? "" : op.str() + ": ", message,
                       onLine(diagnostic.position));
    }
  return makeError("{0}", otherwise);
}

/// A module on its way down.
struct Route {
  ModuleOp module;
  /// Where it is set, nothing but stock passes changes the module, and they are noted here.
  std::vector<std::string> *stockPasses = nullptr;

  llvm::Error run(ArrayRef<std::string> passes) const {
    if (stockPasses)
      llvm::append_range(*stockPasses, passes);
    return runPasses(module, passes);
  }
  /// One of our own rewrites, which make the code plainer or quicker to compile.
  void rewrite(function_ref<void(ModuleOp)> change) const {
    if (!stockPasses)
      change(module);
  }
};

void restateFaultyForms(ModuleOp module) {
  module.getContext()
      ->loadDialect<arith::ArithDialect, bufferization::BufferizationDialect, math::MathDialect,
                    memref::MemRefDialect, scf::SCFDialect, ub::UBDialect>();
  llvm::cantFail(avoidStockFaults(module));
}

/// Loops ask a slice for its sizes as they are made.
void restateSlices(ModuleOp module) {
  module.getContext()->loadDialect<arith::ArithDialect>();
  llvm::cantFail(avoidSliceFaults(module));
}

/// A stage of the route: passes, and the ops that make them necessary.
struct Stage {
  std::vector<StringRef> prefixes;
  std::vector<std::string> passes;
  bool wanted = true;
};

llvm::Error lowerTosaOps(const Route &route) {
  if (!holdsOps(route.module, {"tosa."}))
    return llvm::Error::success();
  std::vector<std::string> first{"tosa-to-scf"};
  if (holdsOps(route.module, {"tosa.transpose_conv2d"}))
    first.emplace_back("func.func(tosa-optional-decompositions)");
  if (llvm::Error error = route.run(first))
    return error;
  auto toLinalg = [&] { return route.run({"func.func(tosa-to-linalg-named,tosa-to-linalg)"}); };
  if (llvm::Error error = route.stockPasses ? toLinalg() : mendTosaLowering(route.module, toLinalg))
    return error;
  return route.run({"tosa-to-arith{include-apply-rescale}", "tosa-to-tensor"});
}

llvm::Error runStages(const Route &route, ArrayRef<Stage> stages) {
  for (const Stage &stage : stages)
    if (stage.wanted && (stage.prefixes.empty() || holdsOps(route.module, stage.prefixes)))
      if (llvm::Error error = route.run(stage.passes))
        return error;
  return llvm::Error::success();
}

llvm::Error runExtraPasses(const Route &route, ExtraPasses TargetHooks::*hook) {
  for (const TargetHooks &target : allTargetHooks())
    if (ExtraPasses passesFor = target.*hook)
      if (llvm::Error error = route.run(passesFor(route.module)))
        return error;
  return llvm::Error::success();
}

/// Null where `module` has none.
const ScalableVectors *scalableVectorsOf(ModuleOp module) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.scalable && target.scalable->areUsedBy(module))
      return &*target.scalable;
  return nullptr;
}

template <class... Ops>
bool anyGivesTensor(ModuleOp module) {
  return anyOp(module, [](Operation *op) { return isa<Ops...>(op) && givesTensor(op); });
}

llvm::Error lowerTensors(const Route &route) {
  ModuleOp module = route.module;
  if (!holdsType(module, llvm::IsaPred<TensorType>))
    return llvm::Error::success();
  if (holdsType(module,
                [](Type type) { return bool(sparse_tensor::getSparseTensorEncoding(type)); }))
    return route.run({"sparsifier"});
  if (llvm::Error error = lowerTosaOps(route))
    return error;
  llvm::Error error = runStages(
      route,
      {{{"shape."},
        {"shape-to-shape-lowering", "convert-shape-to-std", "convert-shape-constraints"}},
       {{}, {"convert-elementwise-to-linalg"}},
       // Bufferization knows no affine loops, and makes no copy for a write in a vector.mask.
       {{}, {"lower-affine"}, anyGivesTensor<affine::AffineForOp, affine::AffineIfOp>(module)},
       {{}, {"func.func(lower-vector-mask)"}, anyGivesTensor<vector::MaskOp>(module)}});
  if (error)
    return error;
  route.rewrite(expandTensorOps);
  route.rewrite(restateFaultyForms);

  // The analysis refuses a tensor that may alias another; copying before each write needs none.
  bool mayAlias = false;
  module.walk([&](bufferization::ToTensorOp op) { mayAlias |= !op.getRestrict(); });
  DenseSet<Operation *> programsOwn;
  module.walk([&](memref::AllocOp op) { programsOwn.insert(op); });
  std::string pass =
      formatText("one-shot-bufferize{{bufferize-function-boundaries allow-return-allocs-from-loops "
                 "function-boundary-type-conversion=identity-layout-map copy-before-write={0}}",
                 mayAlias);
  std::vector<std::string> passes{pass};
  // A conversion folds, and MLIR's folder drops the bounds check of a scalable transfer.
  if (!scalableVectorsOf(module))
    passes.emplace_back("convert-bufferization-to-memref");
  if (llvm::Error failure = route.run(passes))
    return failure;
  eraseSelfCopies(module);
  SmallVector<Operation *> made;
  module.walk([&](memref::AllocOp op) {
    if (!programsOwn.contains(op))
      made.push_back(op);
  });
  freeInLoops(module, made);
  return llvm::Error::success();
}

void decomposeSoftmaxes(ModuleOp module) {
  module.getContext()->loadDialect<math::MathDialect, memref::MemRefDialect>();
  IRRewriter rewriter(module.getContext());
  module.walk([&](linalg::SoftmaxOp op) {
    if (op.hasPureBufferSemantics())
      decomposeOnBuffers(op, rewriter);
  });
}

llvm::Error lowerToLoops(const Route &route, const ScalableVectors *scalable) {
  route.rewrite(decomposeSoftmaxes);
  route.rewrite(restateSlices);
  route.rewrite(expandVectorOps);
  route.rewrite(orderLoopsForSpeed);
  route.rewrite(outlineLayers);
  llvm::Error error =
      runStages(route, {{{"tosa.apply_scale"}, {"tosa-to-arith{include-apply-rescale}"}},
                        {{"bufferization.dealloc"}, {"bufferization-lower-deallocations"}},
                        {{"bufferization."}, {"convert-bufferization-to-memref"}},
                        {{"memref.realloc", "memref.reshape"}, {"expand-realloc", "memref-expand"}},
                        {{"linalg."}, {"convert-linalg-to-loops"}},
                        {{"scf.forall"}, {"scf-forall-to-for"}},
                        {{"vector.multi_reduction"}, {"func.func(lower-vector-multi-reduction)"}},
                        {{"vector.mask"}, {"func.func(lower-vector-mask)"}}});
  if (error)
    return error;
  route.rewrite(restateFaultyForms);
  if (llvm::Error failure =
          route.stockPasses ? llvm::Error::success() : refuseStockFaults(route.module))
    return failure;
  if (llvm::Error failure = runExtraPasses(route, &TargetHooks::beforeTransfers))
    return failure;
  std::vector<Stage> transfers{
      {{"vector.transfer", "vector.print"},
       {scalable ? "convert-vector-to-scf{full-unroll lower-scalable}" : "convert-vector-to-scf"}}};
  if (scalable)
    transfers.push_back({{}, {scalable->storagePass}});
  error = runStages(route, transfers);
  route.rewrite(restateFaultyForms);
  route.rewrite(hoistStackBuffers);
  return error;
}

Stage vectorConversion(ModuleOp module, const ScalableVectors *scalable) {
  std::vector<StringRef> prefixes{"vector."};
  llvm::SetVector<StringRef> options;
  if (scalable)
    options.insert(scalable->option);
  for (const TargetHooks &target : allTargetHooks())
    for (const VectorDialect &dialect : target.vectorDialects) {
      prefixes.emplace_back(dialect.prefix);
      if (holdsOps(module, {dialect.prefix}))
        options.insert(dialect.option);
    }
  return {prefixes, {"convert-vector-to-llvm{" + llvm::join(options, " ") + "}"}};
}

void spellOutDynamicSplits(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](memref::ExpandShapeOp op) {
    if (splitsIntoSeveralDynamic(op))
      splitByStrides(op, rewriter);
  });
}

llvm::Error lowerToLlvmDialect(const Route &route, const ScalableVectors *scalable) {
  ModuleOp module = route.module;
  route.rewrite(spellOutDynamicSplits);
  // LLVM has no floats of fewer than 16 bits, so MLIR's runtime computes with those.
  bool tinyFloats = holdsType(module, [](Type type) {
    auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
    return element && element.getWidth() < 16;
  });
  return runStages(
      route, {{{}, {"convert-arith-to-apfloat"}, tinyFloats},
              {{}, asyncPasses(module, /*optimizeCounts=*/false)},
              {{"complex."}, {"convert-complex-to-standard"}},
              {{"math.ipowi", "math.fpowi"}, {"convert-math-to-funcs"}},
              {{"memref."}, {"expand-strided-metadata"}},
              {{"affine.delinearize_index", "affine.linearize_index"}, {"affine-expand-index-ops"}},
              {{"affine."}, {"lower-affine"}},
              {{"arith.ceildiv", "arith.floordiv", "arith.scaling"}, {"arith-expand"}},
              {{"scf."}, {"convert-scf-to-cf"}},
              {{"math.clampf"}, {"math-expand-ops{ops=clampf}"}},
              {{"math."}, {"convert-math-to-llvm"}},
              {{"math."}, {"convert-math-to-libm"}},
              vectorConversion(module, scalable),
              {{"affine."}, {"lower-affine"}},
              {{"scf."}, {"convert-scf-to-cf"}},
              {{}, {"convert-to-llvm", "reconcile-unrealized-casts"}}});
}

llvm::Error checkResourcesArePresent(ModuleOp module) {
  Operation *lacking = nullptr;
  module.walk([&](Operation *op) {
    for (StringRef name : {"value", "values", "initial_value"})
      if (auto data = op->getAttrOfType<DenseResourceElementsAttr>(name);
          data && !data.getRawHandle().getBlob())
        lacking = op;
  });
  if (!lacking)
    return llvm::Error::success();
  return makeError("the data of {0}{1} was elided when this IR was printed",
                   lacking->getName().getStringRef(), onLine(sourcePosition(lacking->getLoc())));
}

llvm::Error checkLowered(ModuleOp module) {
  Operation *left = nullptr;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    Dialect *dialect = op->getDialect();
    bool translates = dialect && isa<LLVMTranslationDialectInterface>(dialect) &&
                      !isa<UnrealizedConversionCastOp>(op) &&
                      op->getName().getStringRef() != "gpu.module";
    if (!translates && (!left || isa<UnrealizedConversionCastOp>(left)))
      left = op;
  });
  if (!left)
    return llvm::Error::success();
  return makeError("{0}{1} has no lowering to LLVM", left->getName().getStringRef(),
                   onLine(sourcePosition(left->getLoc())));
}

llvm::Error lowerBuffers(const Route &route) {
  ModuleOp module = route.module;
  const ScalableVectors *scalable = scalableVectorsOf(module);
  if (llvm::Error error = runExtraPasses(route, &TargetHooks::beforeLowering))
    return error;
  for (auto lower : {lowerToLoops, lowerToLlvmDialect})
    if (llvm::errorToBool(checkLowered(module)))
      if (llvm::Error error = lower(route, scalable))
        return error;
  return checkLowered(module);
}

} // namespace

llvm::Error runPasses(ModuleOp module, ArrayRef<std::string> passes) {
  if (passes.empty())
    return llvm::Error::success();
  std::unique_ptr<PassManager> manager = makePassManager(module.getContext());
  if (llvm::Error error = addPasses(*manager, llvm::join(passes, ",")))
    return error;
  DiagnosticCollector collector(module.getContext());
  if (succeeded(manager->run(module)))
    return llvm::Error::success();
  return firstError(collector, llvm::join(passes, ", ") + " failed");
}

llvm::Error lowerTosa(ModuleOp module) { return lowerTosaOps({module}); }

llvm::Error bufferize(ModuleOp module) { return lowerTensors({module}); }

bool isLoweredInFull(ModuleOp module) { return !llvm::errorToBool(checkLowered(module)); }

bool holdsOps(ModuleOp module, ArrayRef<StringRef> prefixes) {
  return anyOp(module, [&](Operation *op) {
    auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
    StringRef name = call ? call.getIntrin() : op->getName().getStringRef();
    return llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
  });
}

bool holdsType(ModuleOp module, function_ref<bool(Type)> matches) {
  auto inBlock = [&](Block *block) {
    bool found = llvm::any_of(block->getArgumentTypes(), matches) ||
                 llvm::any_of(*block, [&](Operation &op) {
                   return llvm::any_of(op.getResultTypes(), matches);
                 });
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module->walk(inBlock).wasInterrupted();
}

llvm::Expected<std::vector<std::string>> lowerWithStockPasses(ModuleOp module) {
  std::vector<std::string> passes;
  for (auto lower : {lowerTensors, lowerBuffers})
    if (llvm::Error error = lower({module, &passes}))
      return error;
  return passes;
}

llvm::Expected<Lowered> lowerToLlvm(ModuleOp module, llvm::LLVMContext &context,
                                    const Target &target, Emulation emulation,
                                    llvm::function_ref<void()> beforeTranslating) {
  if (llvm::Error error = checkResourcesArePresent(module))
    return error;
  if (llvm::Error error = bufferize(module))
    return error;
  Lowered lowered;
  SmallVector<const Emulator *> used;
  for (const Emulator &emulator : Registered<Emulator>::all()) {
    if (emulation == Emulation::None || !emulator.needed(module, emulation))
      continue;
    used.push_back(&emulator);
    lowered.emulated.push_back(emulator.name);
    if (emulator.steps)
      if (llvm::Error error = runPasses(module, emulator.steps(target)))
        return error;
  }

  if (llvm::Error error = lowerBuffers({module}))
    return error;
  if (beforeTranslating)
    beforeTranslating();
  DiagnosticCollector collector(module.getContext());
  lowered.module = translateModuleToLLVMIR(module, context, "tilescope");
  if (!lowered.module)
    return firstError(collector, "the translation to LLVM IR failed");
  keepLayersRolled(*lowered.module);
  for (const Emulator *emulator : used)
    if (emulator->rewriteLlvm)
      if (llvm::Error error = emulator->rewriteLlvm(*lowered.module, emulation))
        return error;
  return lowered;
}

} // namespace tilescope
