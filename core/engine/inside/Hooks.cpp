// A release build of MLIR reports neither which pattern fired nor why one did not. But libMLIR
// calls its own exported functions through the dynamic linker, so a definition in this program
// takes their place. Each hook here tells the current Observer and calls the real function.
//
// The hooks are free functions under the mangled names of the members that they stand in for, with
// `this` as the first parameter.
#include "core/base/Registered.h"
#include "core/engine/inside/HookProbe.h"
#include "core/engine/inside/Observer.h"
#include "core/engine/inside/StandIn.h"
#include "core/text/PatternWords.h"

#include "llvm/Support/SaveAndRestore.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/FoldUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilescope {

static Observer *current = nullptr;

llvm::Error observe(Observer &observer, llvm::function_ref<llvm::Error()> action) {
  llvm::SaveAndRestore watching(current, &observer);
  return action();
}

namespace {

/// Stands in front of a rewriter's own listener while patterns are tried on one op.
class Tap : public RewriterBase::ForwardingListener {
public:
  explicit Tap(OpBuilder &builder)
      : ForwardingListener(builder.getListener()), builder(builder), own(builder.getListener()) {
    builder.setListener(this);
  }
  Tap(const Tap &) = delete;
  ~Tap() override { builder.setListener(own); }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) override {
    if (running && !previous.isSet()) {
      if (!llvm::is_contained(attempt->created, op->getName()))
        attempt->created.push_back(op->getName());
      current->opCreated(*attempt, op);
    }
    ForwardingListener::notifyOperationInserted(op, previous);
  }

  void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> describe) override {
    if (running && current->wantsReasons()) {
      Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
      describe(diagnostic);
      addReason(attempt->reason, diagnostic.str());
    }
    ForwardingListener::notifyMatchFailure(location, describe);
  }

  void start(const Pattern &pattern, Operation *op, bool converting) {
    attempt.emplace(PatternTry{pattern, op, op->getName(), op->getLoc(), converting});
    running = true;
    current->patternStarts(*attempt);
  }

  void end(bool fired) {
    if (std::exchange(running, false))
      current->patternEnded(*attempt, fired);
  }

  std::optional<PatternTry> attempt;

private:
  OpBuilder &builder;
  OpBuilder::Listener *own;
  bool running = false;
};

/// Runs a driver that has no convergence to report.
LogicalResult drive(Driver driver, function_ref<LogicalResult()> run) {
  if (!current)
    return run();
  current->driverStarts(driver);
  LogicalResult result = run();
  current->driverEnded(driver, Convergence::Reached);
  return result;
}

LogicalResult driveGreedily(const GreedyRewriteConfig &config, function_ref<LogicalResult()> run) {
  if (!current)
    return run();
  current->driverStarts(Driver::Greedy);
  LogicalResult result = run();
  bool limited =
      config.getMaxIterations() == 1 || config.getMaxNumRewrites() != GreedyRewriteConfig::kNoLimit;
  Convergence shortfall = limited ? Convergence::Limited : Convergence::Missed;
  current->driverEnded(Driver::Greedy, succeeded(result) ? Convergence::Reached : shortfall);
  return result;
}

} // namespace

/// A function that only plugins and our passes call needs no probe, and is a plain stand-in.
#define TILESCOPE_HOOK(symbol, sight, Result, name, ...)                                           \
  static Registered<Hook> name##Hook({symbol, Sight::sight});                                      \
  TILESCOPE_STAND_IN(symbol, Result, name, __VA_ARGS__)

TILESCOPE_HOOK(
    "_ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_15PatternRewriterEN4"
    "llvm12function_refIFbRKNS_7PatternEEEENS6_IFvS9_EEENS6_IFNS5_13LogicalResultES9_EEE",
    Patterns, LogicalResult, applyPatterns, PatternApplicator *self, Operation *op,
    PatternRewriter &rewriter, function_ref<bool(const Pattern &)> canApply,
    function_ref<void(const Pattern &)> onFailure,
    function_ref<LogicalResult(const Pattern &)> onSuccess) {
  if (!current)
    return applyPatternsReal()(self, op, rewriter, canApply, onFailure, onSuccess);

  bool converting = dynamic_cast<ConversionPatternRewriter *>(&rewriter);
  Tap tap(rewriter);
  auto starts = [&](const Pattern &pattern) {
    if (canApply && !canApply(pattern))
      return false;
    tap.start(pattern, op, converting);
    return true;
  };
  auto fails = [&](const Pattern &pattern) {
    tap.end(false);
    if (onFailure)
      onFailure(pattern);
  };
  auto succeeds = [&](const Pattern &pattern) {
    tap.end(true);
    LogicalResult kept = onSuccess ? onSuccess(pattern) : success();
    current->patternSettled(*tap.attempt, succeeded(kept));
    return kept;
  };
  LogicalResult result = applyPatternsReal()(self, op, rewriter, starts, fails, succeeds);
  if (converting && failed(result))
    current->conversionGaveUp(op);
  return result;
}

TILESCOPE_HOOK("_ZN4mlir21applyPatternsGreedilyERNS_6RegionERKNS_23FrozenRewritePatternSetENS_19"
               "GreedyRewriteConfigEPb",
               Drivers, LogicalResult, applyGreedily, Region &region,
               const FrozenRewritePatternSet &patterns, GreedyRewriteConfig config, bool *changed) {
  return driveGreedily(config,
                       [&] { return applyGreedilyReal()(region, patterns, config, changed); });
}

TILESCOPE_HOOK("_ZN4mlir23applyOpPatternsGreedilyEN4llvm8ArrayRefIPNS_9OperationEEERKNS_23"
               "FrozenRewritePatternSetENS_19GreedyRewriteConfigEPbS9_",
               Drivers, LogicalResult, applyToOps, ArrayRef<Operation *> ops,
               const FrozenRewritePatternSet &patterns, GreedyRewriteConfig config, bool *changed,
               bool *allErased) {
  return driveGreedily(config,
                       [&] { return applyToOpsReal()(ops, patterns, config, changed, allErased); });
}

#define TILESCOPE_CONVERSION_HOOK(Kind, start, name, Ops, ...)                                     \
  Kind(start "RKNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_16ConversionConfigE",      \
       __VA_OPT__(__VA_ARGS__, ) LogicalResult, name, Ops ops, const ConversionTarget &target,     \
       const FrozenRewritePatternSet &patterns, ConversionConfig config) {                         \
    return drive(Driver::Conversion, [&] { return name##Real()(ops, target, patterns, config); }); \
  }

TILESCOPE_CONVERSION_HOOK(TILESCOPE_HOOK, "_ZN4mlir22applyPartialConversionEPNS_9OperationE",
                          convertPartly, Operation *, Drivers)
TILESCOPE_CONVERSION_HOOK(TILESCOPE_HOOK, "_ZN4mlir19applyFullConversionEPNS_9OperationE",
                          convertFully, Operation *, Drivers)
TILESCOPE_CONVERSION_HOOK(TILESCOPE_STAND_IN,
                          "_ZN4mlir22applyPartialConversionEN4llvm8ArrayRefIPNS_9OperationEEE",
                          convertEachPartly, ArrayRef<Operation *>)
TILESCOPE_CONVERSION_HOOK(TILESCOPE_STAND_IN,
                          "_ZN4mlir19applyFullConversionEN4llvm8ArrayRefIPNS_9OperationEEE",
                          convertEachFully, ArrayRef<Operation *>)

TILESCOPE_HOOK("_ZN4mlir20walkAndApplyPatternsEPNS_9OperationERKNS_23FrozenRewritePatternSetEPNS_12"
               "RewriterBase8ListenerE",
               Drivers, void, applyInWalk, Operation *op, const FrozenRewritePatternSet &patterns,
               RewriterBase::Listener *listener) {
  std::ignore = drive(Driver::Walk, [&] {
    applyInWalkReal()(op, patterns, listener);
    return success();
  });
}

TILESCOPE_STAND_IN("_ZN4mlir15OperationFolder9tryToFoldEPNS_9OperationEPbi", LogicalResult,
                   foldAndReplace, OperationFolder *self, Operation *op, bool *inPlace,
                   int maxIterations) {
  return drive(Driver::Folder,
               [&] { return foldAndReplaceReal()(self, op, inPlace, maxIterations); });
}

TILESCOPE_HOOK("_ZN4mlir6verifyEPNS_9OperationEb", Verifier, LogicalResult, verifyOp, Operation *op,
               bool recursively) {
  if (!current)
    return verifyOpReal()(op, recursively);
  current->verifierStarts();
  LogicalResult result = verifyOpReal()(op, recursively);
  current->verifierEnded();
  return result;
}

TILESCOPE_HOOK("_ZN4mlir9Operation4foldERN4llvm15SmallVectorImplINS_12OpFoldResultEEE", Folds,
               LogicalResult, foldOp, Operation *op, SmallVectorImpl<OpFoldResult> &results) {
  // Folding a constant only reads its value.
  if (!current || op->hasTrait<OpTrait::ConstantLike>())
    return foldOpReal()(op, results);
  current->foldStarts(op);
  LogicalResult result = foldOpReal()(op, results);
  Folded how = results.empty() ? Folded::InPlace : Folded::ToValues;
  current->foldEnded(op, succeeded(result) ? how : Folded::No);
  return result;
}

// Conversion folds this way, and then replaces the op by a call that no hook sees.
TILESCOPE_HOOK(
    "_ZN4mlir9OpBuilder7tryFoldEPNS_9OperationERN4llvm15SmallVectorImplINS_5ValueEEEPNS4_IS2_EE",
    Replacements, LogicalResult, foldToValues, OpBuilder *self, Operation *op,
    SmallVectorImpl<Value> &values, SmallVectorImpl<Operation *> *constants) {
  LogicalResult result = foldToValuesReal()(self, op, values, constants);
  if (current && succeeded(result) && !values.empty())
    current->replacementDeferred(op, values);
  return result;
}

/// An op ends in one of three functions. With Clang they call each other, and GCC makes each call
/// the destructor, which it then binds directly.
static void endOp(Operation *op, void (*end)(Operation *)) {
  static thread_local Operation *ending = nullptr;
  if (current && op != ending)
    current->opDestroyed(op);
  llvm::SaveAndRestore reported(ending, op);
  end(op);
}

TILESCOPE_HOOK("_ZN4mlir9Operation7destroyEv", Erasures, void, destroyOp, Operation *op) {
  endOp(op, destroyOpReal());
}

TILESCOPE_HOOK("_ZN4mlir9Operation5eraseEv", Erasures, void, eraseOp, Operation *op) {
  endOp(op, eraseOpReal());
}

TILESCOPE_HOOK("_ZN4llvm12ilist_traitsIN4mlir9OperationEE10deleteNodeEPS2_", Erasures, void,
               deleteListedOp, Operation *op) {
  endOp(op, deleteListedOpReal());
}

TILESCOPE_HOOK("_ZN4mlir9transform14TransformState14applyTransformENS0_20TransformOpInterfaceE",
               Transforms, DiagnosedSilenceableFailure, applyTransform,
               transform::TransformState *state, transform::TransformOpInterface op) {
  // A script's entry point stands for the whole pass.
  if (!current || op->getName().getStringRef() == "transform.named_sequence")
    return applyTransformReal()(state, op);
  current->transformStarts(op, *state);
  DiagnosedSilenceableFailure result = applyTransformReal()(state, op);
  current->transformEnded(op, *state, result.succeeded());
  return result;
}

TILESCOPE_HOOK("_ZN4mlir25ConversionPatternRewriter9replaceOpEPNS_9OperationENS_10ValueRangeE",
               Replacements, void, replaceByValues, ConversionPatternRewriter *self, Operation *op,
               ValueRange values) {
  if (current)
    current->replacementDeferred(op, llvm::to_vector(values));
  replaceByValuesReal()(self, op, values);
}

TILESCOPE_HOOK("_ZN4mlir25ConversionPatternRewriter9replaceOpEPNS_9OperationES2_", Replacements,
               void, replaceByOp, ConversionPatternRewriter *self, Operation *op,
               Operation *replacement) {
  if (current)
    current->replacementDeferred(op, llvm::to_vector_of<Value>(replacement->getResults()));
  replaceByOpReal()(self, op, replacement);
}

TILESCOPE_HOOK("_ZN4mlir25ConversionPatternRewriter21replaceOpWithMultipleEPNS_9OperationEON4llvm11"
               "SmallVectorINS4_INS_5ValueELj6EEELj1EEE",
               Replacements, void, replaceByGroups, ConversionPatternRewriter *self, Operation *op,
               SmallVector<SmallVector<Value>> &&groups) {
  if (current)
    current->replacementDeferred(op, llvm::map_to_vector(groups, [](ArrayRef<Value> group) {
                                   return group.size() == 1 ? group.front() : Value();
                                 }));
  replaceByGroupsReal()(self, op, std::move(groups));
}

TILESCOPE_HOOK("_ZN4mlir25ConversionPatternRewriter7eraseOpEPNS_9OperationE", Replacements, void,
               eraseConverted, ConversionPatternRewriter *self, Operation *op) {
  if (current)
    current->replacementDeferred(op, {});
  eraseConvertedReal()(self, op);
}

} // namespace tilescope
