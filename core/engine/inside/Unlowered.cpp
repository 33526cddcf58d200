#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Observer.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"

namespace tilescope {

llvm::Expected<UnloweredRequest::Answer> findUnlowered(Replay &replay,
                                                       const UnloweredRequest &request) {
  llvm::Expected<mlir::ModuleOp> module = replay.viewAt(request.step);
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
    // Arm's dialects translate their intrinsics alone.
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
  if (!answer.empty() && replay.program().has(Capability::Lineage)) {
    llvm::Expected<std::vector<OpOrigin>> origins = traceOrigins(replay, {request.step});
    if (!origins)
      return origins.takeError();
    llvm::DenseMap<uint32_t, const OpOrigin *> onLine;
    for (const OpOrigin &origin : *origins)
      onLine.try_emplace(origin.printedLine, &origin);
    for (OpOrigin &op : answer)
      if (const OpOrigin *traced = onLine.lookup(op.printedLine))
        op = *traced;
  }
  return answer;
}

} // namespace tilescope
