#include "core/engine/PassGuard.h"

#include "core/analysis/SideEffects.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/Pass.h"

namespace tilescope {

static PassSpec specOf(const mlir::Pass &pass) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  const_cast<mlir::Pass &>(pass).printAsTextualPipeline(stream);
  return {{},
          pass.getArgument().str(),
          llvm::StringRef(text).split('{').second.rsplit('}').first.str()};
}

/// LLVM makes SPIR-V in memory, whatever the format.
static bool onlyMakesSpirv(const PassSpec &pass, mlir::Operation *root) {
  if (pass.name != "gpu-module-to-binary")
    return false;
  bool spirv = true;
  root->walk([&](mlir::gpu::GPUModuleOp module) {
    for (mlir::Attribute target :
         module.getTargets().value_or(mlir::ArrayAttr::get(root->getContext(), {})))
      spirv &= llvm::is_contained({"xevm", "spirv"}, target.getDialect().getNamespace());
  });
  return spirv;
}

PassGuard::PassGuard(mlir::MLIRContext &context, Trust trust, const PassSpec &step)
    : context(context) {
  // Of what the user has asked for, only a transform script is the file's own.
  if (trust == Trust::File || (trust == Trust::Pipeline && step.name != "transform-interpreter"))
    return;
  context.registerActionHandler(
      [this](llvm::function_ref<void()> run, const mlir::tracing::Action &action) {
        const auto *execution = llvm::dyn_cast<mlir::PassExecutionAction>(&action);
        if (!execution || sideEffectOf({{}, execution->getPass().getArgument().str()}).empty())
          return run();
        PassSpec pass = specOf(execution->getPass());
        std::string effect = sideEffectOf(pass);
        if (effect.empty() || onlyMakesSpirv(pass, execution->getOp()))
          return run();
        heldBack = true;
        mlir::emitError(execution->getOp()->getLoc(), refusalOf(pass, effect));
      });
}

PassGuard::~PassGuard() { context.registerActionHandler(nullptr); }

} // namespace tilescope
