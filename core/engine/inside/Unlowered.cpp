// Serves UnloweredRequest and LoweringsRequest.
#include "core/engine/Job.h"
#include "core/engine/Pipelines.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Lineage.h"
#include "core/engine/inside/Observer.h"
#include "core/engine/inside/OriginTags.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/trace/Catalog.h"
#include "core/model/requests/LineageRequest.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"

namespace tilescope {
namespace {

llvm::Error findUnlowered(const UnloweredRequest &request, Job &job) {
  llvm::Expected<Replay &> replay = job.replay();
  if (!replay)
    return replay.takeError();
  llvm::Expected<mlir::ModuleOp> module = replay->viewAt(request.step);
  if (!module)
    return module.takeError();

  bool loweringBegun = false;
  llvm::SmallVector<mlir::Operation *> left;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    llvm::StringRef dialect = op->getName().getDialectNamespace();
    if (dialect == "transform")
      return mlir::WalkResult::skip();
    auto function = mlir::dyn_cast<mlir::LLVM::LLVMFuncOp>(op);
    loweringBegun |= function && !function.isExternal();
    bool translates =
        mlir::isa_and_present<mlir::LLVMTranslationDialectInterface>(op->getDialect()) &&
        !mlir::isa<mlir::UnrealizedConversionCastOp>(op);
    // The SME and SVE dialects translate their intrinsics alone.
    if (!translates ||
        (dialect.starts_with("arm_") && !op->getName().getStringRef().contains(".intr.")))
      left.push_back(op);
    return mlir::WalkResult::advance();
  });

  UnloweredRequest::Answer answer;
  if (loweringBegun && !left.empty()) {
    PrintedModule printed(*module);
    for (mlir::Operation *op : left)
      if (printed.lineOf(op) != printed.lineOf(op->getParentOp()))
        answer.push_back({mentionOf(op), printed.lineOf(op)});
  }
  if (!answer.empty() && job.program.replayable) {
    llvm::Expected<std::vector<OpOrigin>> origins = originsAt(job, request.step);
    if (!origins)
      return origins.takeError();
    llvm::DenseMap<uint32_t, const OpOrigin *> onLine;
    for (const OpOrigin &origin : *origins)
      onLine.try_emplace(origin.printedLine, &origin);
    for (OpOrigin &op : answer)
      if (const OpOrigin *traced = onLine.lookup(op.printedLine))
        op = *traced;
  }
  job.send(answer);
  return llvm::Error::success();
}

bool mayLower(llvm::StringRef pass, llvm::StringRef dialect) {
  std::string spelled = dialect.str();
  llvm::replace(spelled, '_', '-');
  bool lowers = llvm::any_of(
      std::array{"convert-", "lower", "-to-", "expand", "bufferize", "reconcile", "decompose"},
      [&](const char *word) { return pass.contains(word); });
  bool general = pass == "convert-to-llvm" || pass == "one-shot-bufferize" ||
                 pass.starts_with("tile-") || pass.starts_with("reconcile") ||
                 pass == "expand-strided-metadata";
  bool hostsIt = pass == "convert-vector-to-llvm" &&
                 (dialect == "amx" || dialect == "x86vector" || dialect.starts_with("arm_"));
  return mlir::PassInfo::lookup(pass) && lowers && (pass.contains(spelled) || general || hostsIt) &&
         pass != "gpu-module-to-binary";
}

/// Runs `pass`, and sends the names of the ops that `op` has turned into, if it is gone.
llvm::Error tryLowering(mlir::ModuleOp module, mlir::Operation *op, const std::string &pass,
                        const IsolatedLink &link) {
  struct Witness : Observer {
    void opDestroyed(mlir::Operation *destroyed) override { gone |= destroyed == op; }
    mlir::Operation *op = nullptr;
    bool gone = false;
  } witness;
  witness.op = op;
  mlir::OperationName name = op->getName();
  bool isCast = mlir::isa<mlir::UnrealizedConversionCastOp>(op);
  tagOrigin(op, OpId{});

  DiagnosticCollector silence(module.getContext());
  std::unique_ptr<mlir::PassManager> manager = makePassManager(module.getContext());
  if (llvm::Error error = addPasses(*manager, pass))
    return error;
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
  // An op that only vanishes was dead or folded, which any pass might do.
  heirs.remove(name.getStringRef());
  if (witness.gone && (!heirs.empty() || isCast))
    link.send(encode(LoweringsRequest::Answer{pass, {heirs.begin(), heirs.end()}}));
  link.finish();
}

llvm::Error findLowerings(const LoweringsRequest &request, Job &job) {
  llvm::Expected<Replay &> replay = job.replay();
  if (!replay)
    return replay.takeError();
  llvm::Expected<mlir::ModuleOp> module = replay->viewAt(request.step);
  if (!module)
    return module.takeError();
  mlir::Operation *op = PrintedModule(*module).opAt(request.printedLine);
  if (!op)
    return makeError("step {0} has no op on line {1}", request.step, request.printedLine);

  constexpr double secondsPerPass = 10;
  llvm::StringRef dialect = op->getName().getDialectNamespace();
  for (std::string pass : registeredPassNames()) {
    if (!mayLower(pass, dialect))
      continue;
    if (pass == "convert-vector-to-llvm" && dialect != "vector")
      pass += formatText("{{enable-{0}}", dialect.starts_with("arm_") ? "arm-sve" : dialect);
    announce("trying " + pass);
    auto attempt = [&](const IsolatedLink &link) { return tryLowering(*module, op, pass, link); };
    for (const std::string &found :
         runIsolated(replay->context(), attempt, secondsPerPass).messages)
      job.send(decode<LoweringsRequest::Answer>(found));
  }
  return llvm::Error::success();
}

RequestHandler<UnloweredRequest> unloweredHandler(findUnlowered);
RequestHandler<LoweringsRequest> loweringsHandler(findLowerings);

} // namespace
} // namespace tilescope
