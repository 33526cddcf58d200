#include "core/engine/targets/xegpu/Parts.h"
#include "passes/emulate/xegpu/Device.h"
#include "passes/version/XeGpu.h"
#include "passes/xegpu/HostBuilder.h"
#include "passes/xegpu/OffloadMatmul.h"

#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace tilescope {
namespace {

/// A matrix in shared local memory is given as a memref, which the simulator copies there.
mlir::Type hostType(mlir::Type argument) {
  if (auto matrix = mlir::dyn_cast<mlir::xegpu::MemDescType>(argument))
    return mlir::MemRefType::get(matrix.getShape(), matrix.getElementType());
  return argument;
}

mlir::OpOperand *dpasAccumulator(mlir::Operation *op) {
  auto dpas = mlir::dyn_cast<mlir::xegpu::DpasOp>(op);
  return dpas && dpas.getAcc() ? &dpas.getAccMutable()[0] : nullptr;
}

using Names = std::vector<std::string>;

Registered<TargetHooks> hooks(
    {.order = 30,
     .units = {{"xegpu", "dpas", "tile-xegpu-lower-linalg", xe::checkDpasTypes, xe::hasOwnKernels}},
     .figures = {xeLayoutReader()},
     .findConflicts = findXeConflicts,
     .accumulatorOf = dpasAccumulator,
     .emitter = spirVEmitter(),
     .backends = {levelZeroBackend()},
     .kernels = KernelHooks{simulator::holdsGpuOps, simulator::statedLanes, simulator::assumeLanes,
                            simulator::launchSize, hostType},
     .compiledInMemory = version::onlyMakesSpirV() ? Names{"xevm", "spirv"} : Names{"spirv"},
     .missingDevice = missingGpu});

} // namespace
} // namespace tilescope
