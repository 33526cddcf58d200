#include "core/engine/PassGuard.h"

#include "core/engine/Diagnostics.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/text/SideEffects.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

namespace tilescope {

static PassSpec specOf(const mlir::Pass &pass) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  const_cast<mlir::Pass &>(pass).printAsTextualPipeline(stream);
  return {{},
          pass.getArgument().str(),
          llvm::StringRef(text).split('{').second.rsplit('}').first.str()};
}

static bool isCompiledInMemory(mlir::Attribute gpuTarget) {
  return llvm::any_of(allTargetHooks(), [&](const TargetHooks &target) {
    return llvm::is_contained(target.compiledInMemory, gpuTarget.getDialect().getNamespace());
  });
}

static bool needsNoVendorTool(const PassSpec &pass, mlir::Operation *root) {
  if (pass.name != "gpu-module-to-binary")
    return false;
  bool inMemory = true;
  root->walk([&](mlir::gpu::GPUModuleOp module) {
    for (mlir::Attribute target :
         module.getTargets().value_or(mlir::ArrayAttr::get(root->getContext(), {})))
      inMemory &= isCompiledInMemory(target);
  });
  return inMemory;
}

PassGuard::PassGuard(mlir::MLIRContext &context, Trust trust, const PassSpec &step)
    : context(context), trust(trust), step(step) {
  if (trust == Trust::File)
    return;
  context.registerActionHandler(
      [this](llvm::function_ref<void()> run, const mlir::tracing::Action &action) {
        const auto *execution = llvm::dyn_cast<mlir::PassExecutionAction>(&action);
        if (!execution)
          return run();
        if (!admits(execution->getPass(), execution->getOp()))
          return;
        int scripts = execution->getPass().getArgument() == "transform-interpreter" ? 1 : 0;
        scriptsRunning += scripts;
        run();
        scriptsRunning -= scripts;
      });
}

bool PassGuard::userAskedFor(llvm::StringRef pass) const {
  // A transform script is the file's own, whichever pass has started it.
  if (trust != Trust::Pipeline || scriptsRunning > 0)
    return false;
  return llvm::StringRef(step.text()).contains(pass) || mlir::PassPipelineInfo::lookup(step.name);
}

bool PassGuard::admits(const mlir::Pass &pass, mlir::Operation *root) {
  if (sideEffectOf({{}, pass.getArgument().str()}).empty() || userAskedFor(pass.getArgument()))
    return true;
  PassSpec spec = specOf(pass);
  std::string effect = sideEffectOf(spec);
  if (effect.empty() || needsNoVendorTool(spec, root))
    return true;
  heldBack = true;
  emitRefusal(root->getLoc(), refusalOf(spec, effect));
  return false;
}

PassGuard::~PassGuard() { context.registerActionHandler(nullptr); }

} // namespace tilescope
