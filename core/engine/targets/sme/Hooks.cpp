#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/sme/Parts.h"
#include "core/engine/targets/sme/aarch64/Guest.h"
#include "passes/sme/Kernels.h"
#include "passes/sme/Steps.h"

namespace tilescope {
namespace {

bool isTile(mlir::Type type) {
  auto vector = mlir::dyn_cast<mlir::VectorType>(type);
  return vector && vector.getNumScalableDims() > 1;
}

Steps maskBounds(mlir::ModuleOp module) {
  return needsAArch64(module) ? Steps{"tile-sme-mask-bounds"} : Steps{};
}

Steps lowerTiles(mlir::ModuleOp module) {
  if (!holdsType(module, isTile) && !holdsOps(module, {"arm_sme.streaming_vl"}))
    return {};
  return joinSteps({{"tile-sme-outer-products"}, sme::tileSteps(), {"convert-scf-to-cf"}});
}

mlir::OpOperand *productAccumulator(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  bool isProduct =
      name == "arm_sme.outerproduct" || (name.starts_with("arm_sme.") && name.ends_with("way"));
  if (!isProduct)
    return nullptr;
  mlir::OpOperand &last = op->getOpOperands().back();
  return last.get().getType() == op->getResult(0).getType() ? &last : nullptr;
}

std::vector<Machine> machinesFor(mlir::ModuleOp module) {
  if (!needsAArch64(module))
    return {};
  if (llvm::Triple(Machine::host().triple).isAArch64())
    return {Machine::host(), aarch64::smeMachine()};
  return {aarch64::smeMachine()};
}

llvm::Error checkTypes(mlir::Type lhs, mlir::Type rhs, mlir::Type sum) {
  return sme::waysOf(lhs, rhs, sum, /*sameSigns=*/true).takeError();
}

Registered<TargetHooks>
    hooks({.order = 10,
           .units = {{"sme", "the SME outer products", "convert-linalg-to-loops", checkTypes}},
           .figures = {outerProductReader(), smeTileReader()},
           .accumulatorOf = productAccumulator,
           .machinesFor = machinesFor,
           .backends = {aarch64::qemuBackend(), aarch64::nativeBackend()},
           .beforeLowering = maskBounds,
           .beforeTransfers = lowerTiles,
           .scalable = ScalableVectors{needsAArch64, "func.func(arm-sve-legalize-vector-storage)",
                                       "enable-arm-sve"},
           .vectorDialects = {{"arm_sve.", "enable-arm-sve"}, {"arm_neon.", "enable-arm-neon"}}});

} // namespace

bool needsAArch64(mlir::ModuleOp module) {
  return holdsOps(module, {"arm_", "llvm.aarch64.", "vector.vscale", "llvm.intr.vscale"}) ||
         holdsType(module, llvm::IsaPred<mlir::ScalableVectorType>);
}

} // namespace tilescope
