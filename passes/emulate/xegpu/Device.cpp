#include "passes/emulate/xegpu/Device.h"

#include "passes/emulate/Emulator.h"
#include "passes/emulate/xegpu/Lowerings.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::simulator {
namespace {

using Lanes = std::optional<int64_t>;

constexpr StringLiteral assumedName = "tilescope.subgroup_size";

/// The largest answer that `lanesOf` gives for an op in `scope`.
Lanes widestIn(Operation *scope, Lanes (*lanesOf)(Operation *)) {
  Lanes widest;
  scope->walk([&](Operation *op) { widest = std::max(widest, lanesOf(op)); });
  return widest;
}

ArrayRef<Attribute> targetsOf(Operation *op) {
  auto device = dyn_cast<gpu::GPUModuleOp>(op);
  return device && device.getTargetsAttr() ? device.getTargetsAttr().getValue()
                                           : ArrayRef<Attribute>();
}

Lanes lanesOfXeOp(Operation *op) {
  const bool isXe = isa_and_nonnull<xegpu::XeGPUDialect, xevm::XeVMDialect>(op->getDialect()) ||
                    builtinName(op).starts_with("intel_");
  return isXe ? Lanes(xeLanes) : std::nullopt;
}

Lanes lanesOfXeTarget(Operation *op) {
  return llvm::any_of(targetsOf(op), llvm::IsaPred<xevm::XeVMTargetAttr>) ? Lanes(xeLanes)
                                                                          : std::nullopt;
}

/// AMD's chips have waves of 64 up to gfx9. Later ones have 32, unless they are asked for 64.
int64_t lanesOfWave(ROCDL::ROCDLTargetAttr target) {
  const bool isLater = target.getChip().starts_with("gfx1");
  const bool asksFor64 =
      target.hasFlag("wave64") || target.getFeatures().contains("+wavefrontsize64");
  return isLater && !asksFor64 ? 32 : 64;
}

Lanes lanesOfOtherTarget(Operation *op) {
  SmallVector<Attribute> targets(targetsOf(op));
  if (Attribute environment = op->getAttr(spirv::getTargetEnvAttrName()))
    targets.push_back(environment);
  for (Attribute target : targets) {
    if (isa<NVVM::NVVMTargetAttr>(target))
      return 32;
    if (auto amd = dyn_cast<ROCDL::ROCDLTargetAttr>(target))
      return lanesOfWave(amd);
    if (auto environment = dyn_cast<spirv::TargetEnvAttr>(target))
      return environment.getResourceLimits().getSubgroupSize();
  }
  return std::nullopt;
}

Lanes lanesOfEntryPoint(Operation *op) {
  auto abi = op->getAttrOfType<spirv::EntryPointABIAttr>(spirv::getEntryPointABIAttrName());
  return abi ? Lanes(abi.getSubgroupSize()) : std::nullopt;
}

Lanes lanesOfWarpRegion(Operation *op) {
  auto region = dyn_cast<gpu::WarpExecuteOnLane0Op>(op);
  return region ? Lanes(region.getWarpSize()) : std::nullopt;
}

/// An exchange may keep to a part of a subgroup, so only a wide one tells of its size.
Lanes lanesOfWideExchange(Operation *op) {
  int64_t width = 0;
  if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op))
    width = getConstantIntValue(shuffle.getWidth()).value_or(0);
  else if (auto rotate = dyn_cast<gpu::RotateOp>(op))
    width = rotate.getWidth();
  else if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
    width = int64_t(reduce.getClusterSize().value_or(0)) * reduce.getClusterStride();
  return width > xeLanes ? Lanes(llvm::PowerOf2Ceil(width)) : std::nullopt;
}

} // namespace

bool holdsGpuOps(Operation *scope) { return holdsOp(scope, isDeviceOp); }

bool isForXe(Operation *scope) {
  return widestIn(scope, lanesOfXeOp) || widestIn(scope, lanesOfXeTarget);
}

Lanes requiredLanes(Operation *op) {
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
      function && function.getIntelReqdSubGroupSize())
    return function.getIntelReqdSubGroupSize();
  auto size = op->getAttrOfType<IntegerAttr>("intel_reqd_sub_group_size");
  return size ? Lanes(size.getValue().getLimitedValue(INT32_MAX)) : std::nullopt;
}

Lanes statedLanes(Operation *scope) {
  // The most binding come first. Xe can run other sizes than that of its own ops.
  for (auto lanesOf : {lanesOfXeOp, requiredLanes, lanesOfEntryPoint, lanesOfOtherTarget,
                       lanesOfWarpRegion, lanesOfWideExchange, lanesOfXeTarget})
    if (Lanes lanes = widestIn(scope, lanesOf))
      return lanes;
  return std::nullopt;
}

void assumeLanes(ModuleOp module, int64_t lanes) {
  module->setAttr(assumedName, Builder(module).getI64IntegerAttr(lanes));
}

int64_t lanesAt(Operation *op) {
  for (; op; op = op->getParentOp()) {
    if (!isa<gpu::GPUModuleOp, ModuleOp>(op))
      continue;
    if (Lanes lanes = statedLanes(op))
      return *lanes;
    if (auto assumed = op->getAttrOfType<IntegerAttr>(assumedName))
      return assumed.getValue().getLimitedValue(INT32_MAX);
  }
  return usualLanes;
}

std::optional<LaunchSize> launchSize(Operation *kernel) {
  auto known = [&](StringRef name, std::array<int64_t, 3> &sizes) {
    auto attribute = kernel->getAttrOfType<DenseI32ArrayAttr>(name);
    if (!attribute)
      attribute = kernel->getAttrOfType<DenseI32ArrayAttr>(("gpu." + name).str());
    if (attribute && attribute.size() == 3)
      llvm::copy(attribute.asArrayRef(), sizes.begin());
    return attribute != nullptr;
  };
  LaunchSize size;
  known("known_grid_size", size.grid);
  if (known("known_block_size", size.block))
    return size;
  int64_t subgroups = subgroupsOfLayouts(kernel);
  if (!subgroups && levelOf(cast<FunctionOpInterface>(kernel)) != Level::Workgroup)
    subgroups = 1;
  size.block[0] = subgroups * lanesAt(kernel);
  return subgroups ? std::optional(size) : std::nullopt;
}

} // namespace tilescope::simulator
