#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/engine/targets/sme/aarch64/Backends.h"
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

Registered<TargetHooks> hooks({.order = 20,
                               .backends = {aarch64::qemuBackend(), aarch64::nativeBackend()},
                               .beforeLowering = maskBounds,
                               .beforeTransfers = lowerTiles});

} // namespace
} // namespace tilescope
