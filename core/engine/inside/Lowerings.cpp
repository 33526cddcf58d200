#include "core/engine/inside/Lowerings.h"

#include "core/base/Wire.h"
#include "core/engine/PassGuard.h"
#include "core/engine/Pipelines.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/ChildCounter.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/OriginTags.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/trace/Catalog.h"
#include "core/text/SideEffects.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassRegistry.h"

namespace tilescope {
namespace {

using Lowering = LoweringsRequest::Answer;

/// How likely a pass is to lower the ops of a dialect, going by its name.
enum class Promise : uint8_t { Own, General, Little, Unsafe };

std::string hyphenated(llvm::StringRef dialect) {
  std::string spelled = dialect.str();
  llvm::replace(spelled, '_', '-');
  return spelled;
}

Promise promiseOf(llvm::StringRef pass, llvm::StringRef dialect) {
  auto holds = [&](llvm::StringRef word) { return pass.contains(word); };
  if (!mlir::PassInfo::lookup(pass) || !sideEffectOf({{}, pass.str()}).empty() ||
      llvm::any_of(std::array{"transform-", "print-", "view-"},
                   [&](llvm::StringRef start) { return pass.starts_with(start); }))
    return Promise::Unsafe;
  if (llvm::none_of(
          std::array{"convert-", "lower", "-to-", "expand", "bufferize", "reconcile", "decompose"},
          holds))
    return Promise::Little;
  if (holds(hyphenated(dialect)))
    return Promise::Own;
  bool general = pass == "convert-to-llvm" || pass == "one-shot-bufferize" ||
                 pass.starts_with("tile-") || pass.starts_with("reconcile") ||
                 pass == "expand-strided-metadata";
  return general ? Promise::General : Promise::Little;
}

/// The pass with each of its switches turned on, one at a time.
std::vector<PassSpec> withEachSwitch(const PassSpec &pass) {
  std::vector<PassSpec> variants;
  for (const auto &[option, value] : defaultOptions(pass.name))
    if (value == "false")
      variants.push_back({{}, pass.name, option});
  return variants;
}

/// The passes to try. A round is needed only if those before it find nothing.
std::array<std::vector<PassSpec>, 3> roundsFor(llvm::StringRef dialect) {
  std::vector<PassSpec> likely, switched, rest;
  for (const std::string &name : registeredPassNames()) {
    Promise promise = promiseOf(name, dialect);
    if (promise == Promise::Little)
      rest.push_back({{}, name});
    else if (promise != Promise::Unsafe)
      likely.push_back({{}, name});
  }
  for (const PassSpec &pass : likely)
    llvm::append_range(switched, withEachSwitch(pass));
  // The dialects of vector hardware have no pass of their own.
  for (const PassSpec &host : withEachSwitch({{}, "convert-vector-to-llvm"}))
    if (host.options == "enable-" + hyphenated(dialect))
      likely.push_back(host);
  return {likely, switched, rest};
}

/// A pipeline in which `pass` gets to `op`.
std::string reaching(mlir::Operation *op, PassSpec pass) {
  std::vector<PassSpec> nested =
      llvm::expectedToOptional(expandPipeline(pass.text(), {})).value_or(std::vector{pass});
  if (nested.front().anchors.empty())
    return pass.text();
  const std::string &implied = nested.front().anchors.back();
  auto isAnchor = [&](mlir::Operation *each) {
    return each->getName().getStringRef() == implied ||
           (implied == "func.func" && mlir::isa<mlir::FunctionOpInterface>(each));
  };
  while (op && !isAnchor(op))
    op = op->getParentOp();
  for (; op && op->getParentOp(); op = op->getParentOp())
    pass.anchors.insert(pass.anchors.begin(), op->getName().getStringRef().str());
  return pass.text();
}

/// Puts casts in the place of the ops that `op` can do without, since a pass may fail on those.
void clearAround(mlir::ModuleOp module, mlir::Operation *op) {
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *other) {
    if (other == op)
      return mlir::WalkResult::skip();
    bool feedsIt = other->getNumOperands() == 0 && other->getNumRegions() == 0 &&
                   llvm::is_contained(other->getUsers(), op);
    if (feedsIt || other->isAncestor(op) || other->hasTrait<mlir::OpTrait::IsTerminator>() ||
        other->hasTrait<mlir::OpTrait::ConstantLike>() || mlir::isa<mlir::SymbolOpInterface>(other))
      return mlir::WalkResult::advance();
    mlir::OpBuilder builder(other);
    if (!other->use_empty())
      other->replaceAllUsesWith(mlir::UnrealizedConversionCastOp::create(
          builder, other->getLoc(), other->getResultTypes(), mlir::ValueRange()));
    other->erase();
    return mlir::WalkResult::skip();
  });
}

/// Sees whether one op goes, and how.
class Witness : public ChildCounter {
public:
  explicit Witness(mlir::Operation *op) : op(op) {}

  void opCreated(const PatternTry &attempt, mlir::Operation *made) override {
    if (!originsOf(attempt.location).empty() && mlir::isa<mlir::UnknownLoc>(made->getLoc()))
      made->setLoc(attempt.location);
  }
  void driverStarts(Driver driver) override {
    ChildCounter::driverStarts(driver);
    greedy += driver == Driver::Greedy;
  }
  void driverEnded(Driver driver, Convergence convergence) override {
    ChildCounter::driverEnded(driver, convergence);
    greedy -= driver == Driver::Greedy;
  }
  void foldEnded(mlir::Operation *each, Folded folded) override {
    ChildCounter::foldEnded(each, folded);
    tidied |= !gone && each == op && folded == Folded::ToValues;
  }
  void opDestroyed(mlir::Operation *destroyed) override {
    if (gone || destroyed != op)
      return;
    gone = true;
    tidied |= greedy > 0 && !withinChild();
  }

  bool gone = false;
  /// It was folded or found dead, which many a pass does in passing.
  bool tidied = false;

private:
  mlir::Operation *op;
  int greedy = 0;
};

/// Runs the pass of `lowering`, and sends that with what `op` has turned into, if it is lowered.
llvm::Error runLowering(mlir::ModuleOp module, mlir::Operation *op, Lowering lowering, bool likely,
                        const IsolatedLink &link) {
  mlir::MLIRContext *context = module.getContext();
  DiagnosticCollector silence(context);
  PassGuard guard(*context, Trust{}, {});
  llvm::StringRef name = op->getName().getStringRef();
  bool isCast = mlir::isa<mlir::UnrealizedConversionCastOp>(op);
  tagOrigin(op, OpId{});
  if (lowering.alone)
    clearAround(module, op);
  if (lowering.alone && !verificationError(module).empty())
    return makeError("the op cannot stand alone");

  std::unique_ptr<mlir::PassManager> manager = makePassManager(context);
  if (llvm::Error error = addPasses(*manager, lowering.pass))
    return error;
  Witness witness(op);
  if (llvm::Error error = observe(witness, [&] {
        return mlir::succeeded(manager->run(module)) ? llvm::Error::success()
                                                     : makeError("it fails");
      }))
    return error;

  llvm::SetVector<llvm::StringRef> heirs;
  module->walk([&](mlir::Operation *heir) {
    if (!originsOf(heir->getLoc()).empty() && !mlir::isa<mlir::UnrealizedConversionCastOp>(heir))
      heirs.insert(heir->getName().getStringRef());
  });
  bool remade = heirs.remove(name);
  bool replaced = !heirs.empty() && (likely || (!witness.tidied && !remade));
  bool meantToRemove = lowering.pass == "canonicalize" || (likely && (isCast || !witness.tidied));
  // With its users taken out, the op may be dead.
  meantToRemove &= !lowering.alone;
  lowering.becomes = {heirs.begin(), heirs.end()};
  if (witness.gone && (replaced || (meantToRemove && !remade)))
    link.send(encode(lowering));
  link.finish();
}

/// `mayClear` gives a pass that fails a second try, on the op alone.
std::optional<Lowering> tryPass(Client &client, mlir::ModuleOp module, mlir::Operation *op,
                                const PassSpec &pass, bool likely, bool mayClear) {
  constexpr double secondsPerPass = 10;
  Lowering lowering{reaching(op, pass)};
  client.announce("trying " + lowering.pass);
  auto attempt = [&](const IsolatedLink &link) {
    return runLowering(module, op, lowering, likely, link);
  };
  IsolatedResult result = runIsolated(*module.getContext(), attempt, secondsPerPass);
  if (mayClear && !std::holds_alternative<Finished>(result.outcome)) {
    lowering.alone = true;
    result = runIsolated(*module.getContext(), attempt, secondsPerPass);
  }
  if (result.messages.empty())
    return std::nullopt;
  return decode<Lowering>(result.messages.front());
}

} // namespace

llvm::Error findLowerings(Replay &replay, const LoweringsRequest &request,
                          Progress<LoweringsRequest> progress) {
  if (llvm::Error error =
          checkHooks(replay, {Sight::Patterns, Sight::Drivers, Sight::Folds, Sight::Erasures}))
    return error;
  llvm::Expected<mlir::ModuleOp> module = replay.viewAt(request.step);
  if (!module)
    return module.takeError();
  mlir::Operation *op = PrintedModule(*module).opAt(request.printedLine);
  if (!op)
    return makeError("step {0} has no op on printed line {1}", request.step, request.printedLine);

  auto rounds = roundsFor(op->getName().getDialectNamespace());
  bool found = false;
  for (const std::vector<PassSpec> &round : rounds) {
    bool likely = &round != &rounds.back();
    for (const PassSpec &pass : round)
      if (std::optional<Lowering> lowering =
              tryPass(replay.client(), *module, op, pass, likely, /*mayClear=*/true)) {
        progress(*lowering);
        found = true;
      }
    if (found)
      break;
  }
  return llvm::Error::success();
}

std::vector<std::string> ownLoweringsOf(Client &client, mlir::ModuleOp module,
                                        mlir::Operation *op) {
  std::vector<std::string> passes;
  for (const std::string &name : registeredPassNames())
    if (promiseOf(name, op->getName().getDialectNamespace()) == Promise::Own)
      if (auto lowering =
              tryPass(client, module, op, {{}, name}, /*likely=*/true, /*mayClear=*/false))
        passes.push_back(lowering->pass);
  return passes;
}

} // namespace tilescope
